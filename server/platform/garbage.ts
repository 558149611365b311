import { PerformanceObserver } from "node:perf_hooks";
import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from "node:v8";
import { megabyte } from "./limits";

// With much less, collections of a small heap hold up calls.
const garbageBytes = 40 * megabyte;
const [minPercent, maxPercent] = [20, 100];
const adjustEveryMs = 1000;
/** Compacting starts once a heap this large has had this much of its old space unused at each of the last looks. */
const compacting = { oldBytes: 80 * megabyte, unusedBytes: 8 * megabyte, looks: 4 };
const compactingFlags = "--heap-growing-percent=10 --optimize-for-size";
// Favouring size also sets the nurseries of threads to come, which 0 undoes.
const usualFlags = (percent: number) =>
  `--heap-growing-percent=${percent} --no-optimize-for-size --max-semi-space-size=0`;

/** Of its two halves together, while the heap is compacted. V8's own limit is 32 MB. */
const compactNurseryBytes = 8 * megabyte;

export interface HeapLook {
  heapBytes: number;
  /** Without the nursery. */
  oldBytes: number;
  unusedOldBytes: number;
}

const spaceNamed = (name: string) => getHeapSpaceStatistics().find(({ space_name }) => space_name === name);

function lookAtHeap(): HeapLook {
  const [old, heapBytes] = [spaceNamed("old_space"), getHeapStatistics().used_heap_size];
  return {
    heapBytes,
    oldBytes: heapBytes - (spaceNamed("new_space")?.space_used_size ?? 0),
    unusedOldBytes: old ? old.physical_space_size - old.space_used_size : 0,
  };
}

/** Sets flags only if they differ from the last that it set. */
function flagSetter(): (flags: string) => void {
  let current = "";
  return (flags) => {
    if (flags !== current) setFlagsFromString((current = flags));
  };
}

/** Compacting shrinks the nursery, which then doubles again. Its limit is fixed at the start, but its growth is not. */
function capNursery(): () => void {
  const setFlags = flagSetter();
  const letGrow = (mayGrow: boolean) => setFlags(`--semi-space-growth-factor=${mayGrow ? 2 : 1}`);
  const observer = new PerformanceObserver(() =>
    letGrow((spaceNamed("new_space")?.space_size ?? 0) < compactNurseryBytes * 0.75),
  );
  observer.observe({ type: "gc" });
  return () => {
    observer.disconnect();
    letGrow(true);
  };
}

/** Answers V8's flags for each look at the heap in turn. */
export function flagChooser(): (look: HeapLook) => string {
  let looks: HeapLook[] = [];
  let isCompacting = false;
  return (look) => {
    looks = [look, ...looks.slice(0, compacting.looks - 1)];
    const isSteady = looks.every(
      ({ oldBytes }) => oldBytes > compacting.oldBytes && look.oldBytes - oldBytes < garbageBytes,
    );
    const isSparse = looks.filter((one) => one.unusedOldBytes > compacting.unusedBytes).length === compacting.looks;
    // It goes on once the pages are full, since each break would bring the peak back.
    isCompacting = isSteady && (isCompacting || isSparse);
    const percent = Math.round((10 * garbageBytes) / look.heapBytes) * 10;
    return isCompacting ? compactingFlags : usualFlags(Math.min(Math.max(percent, minPercent), maxPercent));
  };
}

/**
 * On a machine with much memory, V8 lets garbage reach three times the live heap before it collects, in every thread.
 * It takes only a percentage, so this lowers that as the heap grows. Nor does it move objects out of half-empty pages,
 * unless it is told to favour size. That slows a growing heap, so it is told only while a large one is steady.
 */
export function limitGarbage(): void {
  const [flagsFor, setFlags] = [flagChooser(), flagSetter()];
  let freeNursery: (() => void) | undefined;
  const adjust = () => {
    const flags = flagsFor(lookAtHeap());
    setFlags(flags);
    if (flags === compactingFlags) freeNursery ??= capNursery();
    else {
      freeNursery?.();
      freeNursery = undefined;
    }
  };
  adjust();
  setInterval(adjust, adjustEveryMs).unref();
}
