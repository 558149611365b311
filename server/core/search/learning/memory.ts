import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { letCallsFinish } from "@/server/platform/pacing";
import { keptRows } from "../tuning/limits";
import { Lessons, type Lesson } from "./lessons";

const lessonsPerRead = 250;
const rereadMs = 10 * 60_000;
const rereadWhenFullMs = 60_000;
const maxHeld = 2 * keptRows.perOrganization;

/** What one organization has learned since it last forgot. It is read again now and then, to let go of what was trimmed. */
export class Memory {
  lessons = new Lessons();
  readonly firstRead: Promise<void>;
  /** What is being read, which gets new lessons too. */
  private next: Lessons | undefined;
  private readAt = 0;

  constructor(
    private readonly rows: ScopedClient,
    readonly forgottenMs: number,
  ) {
    this.firstRead = this.read();
  }

  add(lesson: Lesson): void {
    if (lesson.lastMs <= this.forgottenMs) return;
    if (this.lessons.size < maxHeld) this.lessons.add(lesson);
    if (this.next && this.next.size < maxHeld) this.next.add(lesson);
  }

  get isDue(): boolean {
    return !this.next && Date.now() - this.readAt > (this.lessons.size < maxHeld ? rereadMs : rereadWhenFullMs);
  }

  /** `prepare` stores what has yet to be. */
  async read(prepare?: () => Promise<void>): Promise<void> {
    const next = (this.next = new Lessons());
    this.readAt = Date.now();
    try {
      await prepare?.();
      for (let after = ""; ;) {
        const where = { id: { gt: after }, lastAt: { gt: new Date(this.forgottenMs) } };
        const page = await this.rows.searchLesson.findMany({ where, orderBy: { id: "asc" }, take: lessonsPerRead });
        for (const { id, memberId, terms, toolId, uses, lastAt } of page) {
          next.add({ memberId, terms, toolId, uses, lastMs: lastAt.getTime() });
          after = id;
        }
        if (page.length < lessonsPerRead) break;
        await letCallsFinish(0);
      }
      this.lessons = next;
    } finally {
      this.next = undefined;
    }
  }
}
