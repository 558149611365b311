import { getPriority, setPriority } from "node:os";

const [addedNiceness, maxNiceness] = [5, 19];

/** For a worker thread: with no core to spare, small calls go first. Only on Linux is a priority the thread's own. */
export function lowerThreadPriority(): void {
  if (process.platform !== "linux") return;
  try {
    setPriority(Math.min(getPriority() + addedNiceness, maxNiceness));
  } catch {
    // Some sandboxes forbid it.
  }
}
