import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from "node:v8";
import { megabyte } from "./limits";

// With much less, collections of a small heap hold up calls.
const garbageBytes = 40 * megabyte;
const [minPercent, maxPercent] = [20, 100];
const adjustEveryMs = 2000;
/** A heap is compacted if it is this large, and this much of its old space was unused at each of the last looks. */
const compacting = { heapBytes: 100 * megabyte, unusedBytes: 8 * megabyte, looks: 3, forMs: 30_000 };
const compactingFlags = "--heap-growing-percent=10 --optimize-for-size";
// Favouring size also sets the nurseries of threads to come, which 0 undoes.
const usualFlags = (percent: number) =>
  `--heap-growing-percent=${percent} --no-optimize-for-size --max-semi-space-size=0`;

function unusedOldBytes(): number {
  const old = getHeapSpaceStatistics().find(({ space_name }) => space_name === "old_space");
  return old ? old.physical_space_size - old.space_used_size : 0;
}

/**
 * On a machine with much memory, V8 lets garbage reach three times the live heap before it collects, in every thread.
 * It takes only a percentage, so this lowers that as the heap grows. Nor does it move objects out of half-empty pages,
 * unless it is told to favour size. That slows a growing heap, so it is told only while a large one has such pages.
 */
export function limitGarbage(): void {
  let [current, sparseLooks, compactsUntilMs] = ["", 0, 0];
  const adjust = () => {
    const heapBytes = getHeapStatistics().used_heap_size;
    sparseLooks = heapBytes > compacting.heapBytes && unusedOldBytes() > compacting.unusedBytes ? sparseLooks + 1 : 0;
    const percent = Math.min(Math.max(Math.round((10 * garbageBytes) / heapBytes) * 10, minPercent), maxPercent);
    if (sparseLooks >= compacting.looks) compactsUntilMs = performance.now() + compacting.forMs;
    const flags = performance.now() < compactsUntilMs ? compactingFlags : usualFlags(percent);
    if (flags !== current) setFlagsFromString((current = flags));
  };
  adjust();
  setInterval(adjust, adjustEveryMs).unref();
}
