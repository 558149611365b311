import { watchDeadline, type Deadline } from "@/server/platform/outbound/exchange";

/** Waits for `work` only as long as the deadline allows. The work itself goes on. */
export function within<T>(deadline: Deadline, peer: string, sent: boolean, work: Promise<T>): Promise<T> {
  let unwatch: (() => void) | undefined;
  const expiry = new Promise<never>((_resolve, reject) => {
    unwatch = watchDeadline(deadline, peer, () => sent, reject);
  });
  return Promise.race([expiry, work]).finally(unwatch);
}

const [firstPauseMs, longestPauseMs, healthyRunMs] = [1000, 60_000, 30_000];

/** Pauses between attempts: none after the first short-lived one, then doubling. */
export class Backoff {
  private pauseMs = 0;

  /** The pause after an attempt that began at `startedAt`, on the clock of `performance.now()`, and has just ended. */
  after(startedAt: number): number {
    const pauseMs = performance.now() - startedAt < healthyRunMs ? this.pauseMs : 0;
    this.pauseMs = Math.min(pauseMs * 2 || firstPauseMs, longestPauseMs);
    return pauseMs;
  }
}
