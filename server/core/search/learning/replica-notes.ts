import { messageOf } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { logger } from "@/server/platform/logger";
import type { Tenants } from "../../tenancy/tenants";

const prefix = "learning ";
const restMs = 100;
// PostgreSQL carries 8,000 bytes in a notification.
const maxBatchCharacters = 7500;
const maxWaiting = 100;

/** Tells the other replicas, who may get the call that follows a search. A lone note goes at once, and a run in batches. */
export class ReplicaNotes<Note> {
  private readonly ownPrefix = `${prefix}${newId()} `;
  private readonly waiting = new Map<string, () => Note>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly tenants: Tenants,
    hear: (note: Note) => void,
  ) {
    tenants.onBroadcast((text) => {
      if (!text.startsWith(prefix) || text.startsWith(this.ownPrefix)) return;
      for (const note of JSON.parse(text.slice(this.ownPrefix.length)) as Note[]) hear(note);
    });
  }

  /** It replaces a waiting note of the same `subject`. Notes are ASCII, and a flood of them is thinned. */
  tell(subject: string, note: () => Note): void {
    if (this.waiting.size < maxWaiting) this.waiting.set(subject, note);
    this.timer ??= setTimeout(() => this.send()).unref();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private send(): void {
    this.timer = this.waiting.size > 0 ? setTimeout(() => this.send(), restMs).unref() : undefined;
    const batches: string[] = [];
    for (const note of this.waiting.values()) {
      const text = JSON.stringify(note());
      const hasRoom = (batches.at(-1)?.length ?? Infinity) + text.length < maxBatchCharacters;
      batches.push(hasRoom ? `${batches.pop()},${text}` : text);
    }
    this.waiting.clear();
    for (const batch of batches)
      this.tenants
        .broadcast(`${this.ownPrefix}[${batch}]`)
        .catch((error: unknown) =>
          logger.warn({ cause: messageOf(error) }, "Other replicas were not told of a search"),
        );
  }
}
