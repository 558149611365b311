import { setTimeout as sleep } from "node:timers/promises";
import { nearLimit, type Windows } from "./windows";

interface Waiter {
  limit: number;
  resolve(waitMs: number): void;
  reject(error: unknown): void;
}

export const minuteMs = 60_000;
/** For other replicas to hear a recall, and give back what they hold. */
const recallMs = 100;
/** A recall can be missed, and a replica that came after it can have taken a block of what was given back. */
const recallAgainMs = 2000;
/** A spent minute is looked at again this often, in case something was given back. */
const spentRememberedMs = 250;

/**
 * What this replica holds of one key's minute. Calls are taken from the shared count in blocks and handed out from
 * memory. Near the limit they are taken singly, and the blocks that other replicas hold are recalled.
 */
export class MinuteLease {
  endsMs = 0;
  private limit = 0;
  private spare = 0;
  /** Of this minute's count, what is this replica's. */
  private own = 0;
  private isRecalled = false;
  private recalledMs = -Infinity;
  private spentUntilMs = 0;
  private readonly waiters: Waiter[] = [];
  private turn: Promise<void> = Promise.resolve();

  constructor(
    private readonly windows: Windows,
    private readonly keyId: string,
    private readonly recallOthers: (keyId: string) => Promise<void>,
  ) {}

  /** Answers 0 if the call may go, or else the milliseconds until one may. */
  charge(limit: number, nowMs: number): number | Promise<number> {
    if (limit === this.limit && nowMs < this.endsMs) {
      if (this.spare > 0) {
        this.spare--;
        return 0;
      }
      if (nowMs < this.spentUntilMs && this.spentUntilMs - nowMs <= spentRememberedMs) return this.endsMs - nowMs;
    }
    return new Promise((resolve, reject) => {
      // Calls that come during one claim share the next.
      if (this.waiters.push({ limit, resolve, reject }) === 1) this.turn = this.turn.then(() => this.serveWaiters());
    });
  }

  /** Gives back what it holds, and takes no more blocks of this minute. Never rejects. */
  recall(): Promise<void> {
    return (this.turn = this.turn.then(async () => {
      this.isRecalled = true;
      // What can't be given back is lost until the minute ends.
      await this.giveBack().catch(() => undefined);
    }));
  }

  private async serveWaiters(): Promise<void> {
    const waiters = this.waiters.splice(0);
    try {
      const limit = waiters.at(-1)?.limit ?? this.limit;
      if (limit !== this.limit || Date.now() >= this.endsMs) {
        await this.giveBack();
        this.limit = limit;
        [this.isRecalled, this.recalledMs] = [false, -Infinity];
        this.spentUntilMs = 0;
      }
      if (this.spare < waiters.length) await this.claim(waiters.length);
      const served = Math.min(this.spare, waiters.length);
      this.spare -= served;
      const nowMs = Date.now();
      if (served < waiters.length) this.spentUntilMs = nowMs + spentRememberedMs;
      waiters.forEach((waiter, place) => waiter.resolve(place < served ? 0 : Math.max(1, this.endsMs - nowMs)));
    } catch (error) {
      for (const waiter of waiters) waiter.reject(error);
    }
  }

  private async claim(needed: number): Promise<void> {
    const { limit, keyId } = this;
    // Set aside, so that later calls don't take what these are counting on.
    const held = this.spare;
    this.spare = 0;
    const { added, taken, endsMs } = await this.windows.take(keyId, {
      limit,
      wanted: needed - held,
      withBlock: !this.isRecalled,
    });
    const isSameMinute = endsMs === this.endsMs;
    if (!isSameMinute) [this.endsMs, this.own, this.isRecalled, this.recalledMs] = [endsMs, 0, false, -Infinity];
    this.own += added;
    const spare = added + (isSameMinute ? held : 0);

    const mayBeHeldElsewhere = taken > this.own;
    const isToRecall = mayBeHeldElsewhere && limit - taken < nearLimit && Date.now() - this.recalledMs > recallAgainMs;
    if (isToRecall) {
      [this.isRecalled, this.recalledMs] = [true, Date.now()];
      await this.recallOthers(keyId);
      if (spare < needed) await sleep(recallMs);
    }
    this.spare = spare;
    if (spare < needed && (isToRecall || (!isSameMinute && taken < limit))) await this.claim(needed);
  }

  private async giveBack(): Promise<void> {
    const { spare } = this;
    this.spare = 0;
    this.own -= spare;
    if (spare > 0 && Date.now() < this.endsMs) await this.windows.giveBack(this.keyId, this.endsMs, spare);
  }
}
