import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { Semaphore } from "async-mutex";
import { asBuffer, handOver } from "@/server/platform/bytes";
import { systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { parseJson } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import type { ImportMessage } from "./import-openapi.worker";
import type { ImportedApi, OnRead, OpenApiSource } from "./import/read-openapi";

interface ImportBudget {
  seconds: number;
  heapMegabytes: number;
}

const defaultBudget: ImportBudget = { seconds: 120, heapMegabytes: 1024 };
// The memory cap is each worker's own, so their number needs one too.
const workerSlots = new Semaphore(2);

/** Turns an API description into tools, in a thread of its own so that no other caller waits for it. */
export async function importOpenApi(
  source: OpenApiSource,
  budget = defaultBudget,
  onRead?: OnRead,
): Promise<ImportedApi> {
  return workerSlots.runExclusive(async () => {
    const worker = new Worker(new URL("./import-openapi.worker.js", import.meta.url), {
      workerData: source,
      transferList: handOver(source.text),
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
  for await (const [message] of messages) {
    if ("failure" in message) throw ToolgateError.fromBody(message.failure);
    if ("read" in message) {
      onRead?.(...message.read);
      continue;
    }
    const tools = await mapInTurns(
      linesOf(asBuffer(message.toolLines)),
      (line) => parseJson(line, Infinity) as unknown,
    );
    return { ...message.done, tools: tools as ImportedApi["tools"] };
  }
  throw new Error("The import worker ended without an answer.");
}

function* linesOf(bytes: Buffer): Generator<string> {
  for (let start = 0, end; (end = bytes.indexOf("\n", start)) >= 0; start = end + 1)
    yield bytes.toString("utf8", start, end);
}

function overBudget(limit: string): ToolgateError {
  return new ToolgateError("TOO_LARGE", `Importing the document takes more than ${limit}. Import a part of its paths.`);
}
