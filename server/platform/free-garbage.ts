import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { megabyte } from "./limits";

const worthFreeingBytes = 4 * megabyte;
// A collection takes time in proportion to what is live.
const worthFreeingShare = 0.2;
let collect: (() => void) | undefined;
let leastBytes = 0;

function heldBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

/**
 * For a worker thread after a job. Idle, it would never collect, and busy, it would let dead buffers reach 64 MB,
 * which the allocator then keeps for that thread.
 */
export function freeGarbage(): void {
  const bytes = heldBytes();
  leastBytes = Math.min(leastBytes, bytes);
  if (bytes - leastBytes < Math.max(worthFreeingBytes, leastBytes * worthFreeingShare)) return;
  if (!collect) setFlagsFromString("--expose-gc");
  (collect ??= runInNewContext("gc") as () => void)();
  leastBytes = heldBytes();
}
