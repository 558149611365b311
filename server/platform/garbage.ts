import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { megabyte } from "./limits";

// With much less, collections of a small heap hold up calls.
const garbageBytes = 40 * megabyte;
const [minPercent, maxPercent] = [20, 100];
const adjustEveryMs = 2000;

/**
 * On a machine with much memory, V8 lets garbage reach three times the live heap before it collects, in every thread.
 * It takes only a percentage, so this lowers that as the heap grows.
 */
export function limitGarbage(): void {
  let current = 0;
  const adjust = () => {
    const wanted = Math.round((10 * garbageBytes) / getHeapStatistics().used_heap_size) * 10;
    const percent = Math.min(Math.max(wanted, minPercent), maxPercent);
    if (percent !== current) setFlagsFromString(`--heap-growing-percent=${(current = percent)}`);
  };
  adjust();
  setInterval(adjust, adjustEveryMs).unref();
}
