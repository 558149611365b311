import { on } from "node:events";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { Semaphore } from "async-mutex";
import { systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { parseJson } from "@/server/platform/json";
import type { ImportMessage } from "./import-openapi.worker";
import type { ImportedApi, OnRead, OpenApiSource } from "./import/read-openapi";

export interface ImportBudget {
  seconds: number;
  heapMegabytes: number;
}

const defaultBudget: ImportBudget = { seconds: 120, heapMegabytes: 1024 };
// The memory cap is each worker's own, so their number needs one too.
const workerSlots = new Semaphore(2);
const maxBusyMs = 5;

/** Turns an API description into tools, in a thread of its own so that no other caller waits for it. */
export async function importOpenApi(
  source: OpenApiSource,
  budget = defaultBudget,
  onRead?: OnRead,
): Promise<ImportedApi> {
  return workerSlots.runExclusive(async () => {
    const worker = new Worker(new URL("./import-openapi.worker.js", import.meta.url), {
      workerData: source,
      resourceLimits: { maxOldGenerationSizeMb: budget.heapMegabytes },
    });
    const timeLimit = AbortSignal.timeout(budget.seconds * 1000);
    try {
      return await collect(on(worker, "message", { signal: timeLimit }) as AsyncIterable<[ImportMessage]>, onRead);
    } catch (error) {
      if (systemCodeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") throw overBudget(`${budget.heapMegabytes} MB of memory`);
      throw timeLimit.aborted ? overBudget(`${budget.seconds} seconds`) : error;
    } finally {
      await worker.terminate();
    }
  });
}

async function collect(messages: AsyncIterable<[ImportMessage]>, onRead?: OnRead): Promise<ImportedApi> {
  const tools: ImportedApi["tools"] = [];
  let pausedAt = performance.now();
  for await (const [message] of messages) {
    if ("failure" in message) throw ToolgateError.fromBody(message.failure);
    if ("done" in message) return { ...message.done, tools };
    if ("read" in message) onRead?.(...message.read);
    else tools.push(parseJson(message.toolJson, Infinity) as unknown as ImportedApi["tools"][number]);
    if (performance.now() - pausedAt > maxBusyMs) {
      await setImmediate();
      pausedAt = performance.now();
    }
  }
  throw new Error("The import worker ended without an answer.");
}

function overBudget(limit: string): ToolgateError {
  return new ToolgateError("TOO_LARGE", `Importing the document takes more than ${limit}. Import a part of its paths.`);
}
