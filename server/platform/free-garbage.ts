import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { megabyte } from "./limits";

const worthFreeingBytes = 128 * megabyte;
let collect: (() => void) | undefined;

/** For a worker thread after a job. Idle, it would never collect, and would keep all that a large job left behind. */
export function freeGarbage(): void {
  const { heapUsed, external } = process.memoryUsage();
  if (heapUsed + external < worthFreeingBytes) return;
  if (!collect) setFlagsFromString("--expose-gc");
  (collect ??= runInNewContext("gc") as () => void)();
}
