import type { Month } from "@/server/platform/database/months";
import type { ToolgateError } from "@/server/platform/errors";
import { leaseLapsesAfterMs, type Ledger } from "./ledger";
import type { PlanName } from "./plans";
import { countUnreadable, quotaReserved, quotaSpent, type Standing } from "./quota-errors";

/** A place in the month's allowance. */
export interface Reservation {
  /** Call it once, after the call's record is stored. Whether that record is billable settles or cancels it. */
  end(): void;
}

/** The same promise for as long as the cap can't have changed. */
export type Cap = Promise<{ plan: PlanName; limit: number }>;

interface Waiter {
  sinceMs: number;
  resolve(reservation: Reservation): void;
  reject(error: ToolgateError): void;
}

const [renewalMs, pollMs, idleAfterMs] = [1000, 50, 30_000];
// Short of the lapse, to allow for replicas' clocks.
const leaseTrustedForMs = leaseLapsesAfterMs - 1500;
/** How long a call waits for a place while no running call ends. Among replicas, it outlasts a dead one's lease. */
const patienceMs = { alone: 2000, shared: leaseLapsesAfterMs + 1000 };

/** How many calls to set aside beyond those that wait: none near the limit, where each is claimed singly. */
const blockOf = (free: number) => (free < 256 ? 0 : Math.min(10_000, Math.floor(free / 16)));

/**
 * What this replica may spend of one organization's month. The stored count is the only truth. A block is claimed
 * against it, and handed out from memory; the next claim finds out how much of that block was billed.
 */
export class Allowance implements Reservation {
  private spare = 0;
  private taken = 0;
  private ended = 0;
  private lastAskedMs = 0;
  private lastEndSeenMs = 0;
  /** What the last claim found, and how long it holds. */
  private known: { cap: Cap; standing: Standing; untilMs: number } | undefined;
  private readonly waiters: Waiter[] = [];
  private claiming: Promise<void> | undefined;
  private isWanted = false;
  private wake: (() => void) | undefined;
  private isClosed = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly organizationId: string,
    readonly month: Month,
    private readonly currentCap: () => Cap,
  ) {}

  reserve(nowMs: number): Reservation | Promise<Reservation> {
    this.lastAskedMs = nowMs;
    const standing = this.standingAt(nowMs);
    if (standing && standing.used >= standing.limit) throw quotaSpent(standing, this.month);
    if (standing && this.spare > 0) return this.take();
    return new Promise((resolve, reject) => {
      this.waiters.push({ sinceMs: nowMs, resolve, reject });
      this.claimSoon();
    });
  }

  end(): void {
    this.ended++;
    if (this.spare > 0 || !this.claiming) return;
    // Near the limit, a call here or on another replica may be waiting to hear how this one ended.
    this.lastEndSeenMs = Date.now();
    this.claimSoon();
  }

  /** Gives back what is not in use. */
  async close(): Promise<void> {
    this.isClosed = true;
    if (this.claiming) this.claimSoon();
    await this.claiming;
  }

  private standingAt(nowMs: number): Standing | undefined {
    const { known } = this;
    return known && nowMs < known.untilMs && known.cap === this.currentCap() ? known.standing : undefined;
  }

  private take(): Reservation {
    this.spare--;
    this.taken++;
    return this;
  }

  private claimSoon(): void {
    this.isWanted = true;
    this.wake?.();
    this.claiming ??= this.keepClaiming();
  }

  private async keepClaiming(): Promise<void> {
    for (;;) {
      const held = await this.claimForWaiters();
      if (this.isWanted) continue;
      const isAwaited = this.waiters.length > 0;
      if (!isAwaited && (held === 0 || !this.ledger.isShared || this.isClosed)) break;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, isAwaited ? pollMs : renewalMs).unref();
        this.wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    this.claiming = undefined;
  }

  /** Answers how many calls this replica holds. */
  private async claimForWaiters(): Promise<number> {
    this.isWanted = false;
    // Those who come meanwhile may be under a newer cap than this claim's.
    const waiters = this.waiters.splice(0);
    try {
      const { standing, held } = await this.claim(waiters.length);
      const unserved = waiters.filter((waiter) => !this.answer(waiter, standing));
      this.waiters.unshift(...unserved);
      return held;
    } catch (cause) {
      this.spare = 0;
      const error = countUnreadable(cause);
      for (const waiter of waiters) waiter.reject(error);
      return this.taken - this.ended;
    }
  }

  private async claim(wanted: number): Promise<{ standing: Standing; held: number }> {
    const { ledger, organizationId, month } = this;
    const cap = this.currentCap();
    const { plan, limit } = await cap;
    // A call that ends from here on may be missing from the count that is read.
    const endedBefore = this.ended;
    const claimed = { used: 0, more: 0, held: 0, atMs: 0 };
    await ledger.claim(organizationId, month.name, (used, heldElsewhere) => {
      const atMs = Date.now();
      const free = Math.max(0, limit - used - heldElsewhere - (this.taken - endedBefore));
      const isIdle = this.isClosed || atMs - this.lastAskedMs > idleAfterMs;
      const spare = Math.min(free, wanted + (isIdle ? 0 : blockOf(free)));
      // Calls go on taking from the old block. What it loses is gone now; what it gains waits for the commit.
      this.spare = Math.min(this.spare, spare);
      Object.assign(claimed, { used, more: spare - this.spare, held: this.taken - this.ended + spare, atMs });
      return claimed.held;
    });
    this.spare += claimed.more;
    const standing = { plan, limit, used: claimed.used };
    if (standing.used !== this.known?.standing.used) this.lastEndSeenMs = claimed.atMs;
    this.known = { cap, standing, untilMs: ledger.isShared ? claimed.atMs + leaseTrustedForMs : Infinity };
    return { standing, held: claimed.held };
  }

  /** False if it is to wait on. */
  private answer(waiter: Waiter, standing: Standing): boolean {
    const waitedMs = Date.now() - Math.max(waiter.sinceMs, this.lastEndSeenMs);
    const isOverdue = waitedMs > patienceMs[this.ledger.isShared ? "shared" : "alone"];
    if (this.spare > 0) waiter.resolve(this.take());
    else if (standing.used >= standing.limit) waiter.reject(quotaSpent(standing, this.month));
    else if (isOverdue || this.isClosed) waiter.reject(quotaReserved(standing, this.month));
    else return false;
    return true;
  }
}
