import { Worker } from "node:worker_threads";
import { type ErrorBody, ToolgateError } from "@/server/platform/errors";
import { WorkerPool } from "@/server/platform/worker-pool";
import type { Tasks } from "./tasks";
import { Turns } from "./turns";

const WORKERS = 4;
const MAX_TASK_SECONDS = 20;

export interface TaskJob {
  name: keyof Tasks;
  input: unknown;
}

export interface TaskReply {
  output?: unknown;
  refusal?: ErrorBody;
}

/** Taken before the files are loaded, so that those who wait hold none. */
export const taskTurns = new Turns("searches and checks", WORKERS);

const pool = new WorkerPool<TaskJob, TaskReply>(() => new Worker(new URL("./skill-task.worker.js", import.meta.url)), {
  workers: WORKERS,
  heldBytes: Infinity,
  jobMs: MAX_TASK_SECONDS * 1000,
  idleMs: 60_000,
});

/** Runs in a worker thread. Call it within one of `taskTurns`. `moved` can't be read here afterwards. */
export async function runTask<Name extends keyof Tasks>(
  name: Name,
  input: Parameters<Tasks[Name]>[0],
  moved: Uint8Array[] = [],
): Promise<ReturnType<Tasks[Name]>> {
  const startedAt = performance.now();
  const { output, refusal } = await pool.run({ name, input }, moved, 0).catch((error: unknown) => {
    if (performance.now() - startedAt < (MAX_TASK_SECONDS - 1) * 1000) throw error;
    const advice = "Simplify the pattern, or leave out files with very long lines.";
    throw new ToolgateError("READ_LIMIT_EXCEEDED", `Reading took over ${MAX_TASK_SECONDS} seconds. ${advice}`);
  });
  if (refusal) throw ToolgateError.fromBody(refusal);
  return output as ReturnType<Tasks[Name]>;
}
