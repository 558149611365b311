import type { Client } from "@/server/platform/database/database";
import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";

const saveIntervalMs = 30_000;

/** When each key was last used. Kept in memory and saved now and then, so that a call costs no second write. */
export class KeyUsage {
  private readonly unsaved = new Map<string, number>();
  private saving: Promise<void> | undefined;
  // With many keys on a busy machine, a save outlasts the interval, and more of them would pile up.
  private readonly timer = setInterval(() => {
    this.saving ??= this.save().finally(() => (this.saving = undefined));
  }, saveIntervalMs).unref();

  constructor(private readonly client: Client) {}

  note(keyId: string): void {
    this.unsaved.set(keyId, Date.now());
  }

  lastUseOf({ id, lastUsedAt }: { id: string; lastUsedAt: Date | null }): Date | null {
    const unsaved = this.unsaved.get(id);
    return unsaved === undefined ? lastUsedAt : new Date(unsaved);
  }

  stop(): Promise<void> {
    clearInterval(this.timer);
    return this.save();
  }

  private async save(): Promise<void> {
    try {
      for (const [id, time] of [...this.unsaved]) {
        const lastUsedAt = new Date(time);
        // Another replica may have seen a later use.
        const isEarlier = { OR: [{ lastUsedAt: null }, { lastUsedAt: { lt: lastUsedAt } }] };
        await this.client.apiKey.updateMany({ where: { id, ...isEarlier }, data: { lastUsedAt } });
        if (this.unsaved.get(id) === time) this.unsaved.delete(id);
        await new Promise(setImmediate);
      }
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, "Keys' last use could not be saved");
    }
  }
}
