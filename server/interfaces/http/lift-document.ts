import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Mutex } from "async-mutex";
import type { Operation } from "@/server/core/operations/operation";
import { handOver, largeBytes } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import type { LiftAnswer, LiftRequest } from "./lift-document.worker";

/** A request's body without its `spec`, and that as UTF-8. */
export interface Lifted {
  body: Buffer;
  spec?: Uint8Array;
}

const oneAtATime = new Mutex();

export const mayHoldLargeDocument = (operation: Operation | undefined, body: Buffer) =>
  body.length > largeBytes && operation?.maxRequestBytes !== undefined && "spec" in operation.input.shape;

/** Takes a pasted API description out of a body, in a thread: parsing megabytes here would stall every caller. */
export function liftDocument(request: LiftRequest): Promise<Lifted> {
  return oneAtATime.runExclusive(async () => {
    const worker = new Worker(new URL("./lift-document.worker.js", import.meta.url), {
      workerData: request,
      transferList: handOver(request.body),
    });
    const [answer] = (await once(worker, "message")) as [LiftAnswer];
    // Its copies of the document must be gone before the import makes its own.
    await worker.terminate();
    if ("failure" in answer) throw ToolgateError.fromBody(answer.failure);
    return { body: Buffer.from(answer.body), spec: answer.spec };
  });
}
