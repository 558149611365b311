import { setImmediate as yieldToOthers, setTimeout as sleep } from "node:timers/promises";

const turnMs = 2;
const [minPauseMs, maxPauseMs] = [4, 20];

/** `map` for work that adds up to long: other callers get the event loop every few milliseconds. */
export async function mapInTurns<T, R>(items: Iterable<T>, work: (item: T, index: number) => R): Promise<R[]> {
  const results: R[] = [];
  let turnEnd = performance.now() + turnMs;
  for (const item of items) {
    results.push(work(item, results.length));
    if (performance.now() < turnEnd) continue;
    await yieldToOthers();
    turnEnd = performance.now() + turnMs;
  }
  return results;
}

/**
 * For between pieces of work that take longer than a turn. A call needs the event loop four times, so with a bare
 * yield it would wait for four pieces. A slow piece means a busy machine, where the call is slow too.
 */
export const letCallsFinish = (pieceMs = maxPauseMs) => sleep(Math.min(Math.max(pieceMs, minPauseMs), maxPauseMs));

/** Gives a function to await between the long pieces of one job. It pauses only once they have filled a turn. */
export function pacer(): () => Promise<void> {
  let turnStart = performance.now();
  return async () => {
    if (performance.now() - turnStart < minPauseMs) return;
    await letCallsFinish(0);
    turnStart = performance.now();
  };
}
