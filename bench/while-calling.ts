import { setTimeout as sleep } from "node:timers/promises";

export interface Waits {
  seconds: number;
  calls: number;
  slowestMs: number;
}

/** Repeats `call` for as long as `step` takes. */
export async function whileCalling(call: () => Promise<void>, step: () => Promise<unknown>): Promise<Waits> {
  const startedAt = performance.now();
  const phase = { seconds: 0, calls: 0, slowestMs: 0 };
  const stepping = step().finally(() => (phase.seconds = (performance.now() - startedAt) / 1000));
  async function keepCalling() {
    do {
      const sentAt = performance.now();
      await call();
      phase.slowestMs = Math.max(phase.slowestMs, performance.now() - sentAt);
      phase.calls++;
      // Short enough to meet every stall, and long enough to leave the gateway a core.
      await sleep(1);
    } while (phase.seconds === 0);
  }
  await Promise.all([stepping, keepCalling()]);
  return phase;
}
