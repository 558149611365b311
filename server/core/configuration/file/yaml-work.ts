import { Worker } from "node:worker_threads";
import { ToolgateError } from "@/server/platform/errors";
import { WorkerPool } from "@/server/platform/worker-pool";
import { configurationLimits } from "../limits";
import type { Tasks, YamlJob, YamlReply } from "./configuration-yaml.worker";

const pool = new WorkerPool<YamlJob, YamlReply>(
  () => new Worker(new URL("./configuration-yaml.worker.js", import.meta.url)),
  { workers: 2, heldBytes: Infinity, jobMs: configurationLimits.yamlSeconds * 1000, idleMs: 30_000 },
);

/** In a worker thread, since a large organization's file takes seconds. */
export async function runYamlTask<Name extends keyof Tasks>(task: Name, input: Parameters<Tasks[Name]>[0]) {
  const reply = await pool.run({ task, input }, [], 0);
  if ("refusal" in reply) throw ToolgateError.fromBody(reply.refusal);
  return reply.output as ReturnType<Tasks[Name]>;
}
