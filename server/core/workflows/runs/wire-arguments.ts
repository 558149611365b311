import { Worker } from "node:worker_threads";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { WorkerPool } from "@/server/platform/worker-pool";
import { maxInlineBytes } from "@/server/providers/payload";
import type { Core } from "../../core";
import { stepsReferredTo } from "../wiring/resolve";
import type { Step } from "../workflow";
import type { LiveRun } from "./run";
import { loadPieces } from "./step-results";
import { wire, type Copies, type WiringJob, type WiringReply } from "./wiring-job";

// What waits here is bounded by the runs at once, and is compressed.
const poolLimits = { workers: 1, heldBytes: Infinity, jobMs: 120_000, idleMs: 30_000 };
let pool: WorkerPool<WiringJob, WiringReply> | undefined;

const startWorker = ({ rootSecret }: Keyring) =>
  new Worker(new URL("./wiring-job.worker.js", import.meta.url), { workerData: rootSecret });

/** A step's arguments with their references replaced. Large results are opened in a worker thread. */
export async function wireArguments(core: Core, run: LiveRun, step: Step): Promise<JsonObject> {
  const { keyring } = core;
  const { brief, progress, payloads } = run;
  const copies: Copies = [];
  const referred = progress.steps.some(({ pieceCount }) => pieceCount) ? stepsReferredTo([step]) : undefined;
  for (const [index, earlier] of progress.steps.entries()) {
    const copy = referred?.has(earlier.number) && (await loadPieces(core, run, earlier));
    if (copy) copies.push([index, copy]);
  }
  const results = payloads.steps.map(({ result }) => result);
  const wiring = { args: step.arguments, inputs: brief.inputs, declared: brief.declared, results };
  const bytes = copies.reduce((sum, [, copy]) => sum + copy.bytes, 0);
  if (bytes <= maxInlineBytes) return wire(wiring, copies, keyring);

  pool ??= new WorkerPool(() => startWorker(keyring), poolLimits);
  const pieces = copies.flatMap(([, copy]) => copy.pieces);
  const reply = await pool.run({ wiringText: stringifyJson(wiring), copies }, pieces, bytes);
  if ("refusal" in reply) throw ToolgateError.fromBody(reply.refusal);
  return parseJson(reply.text, Infinity) as JsonObject;
}
