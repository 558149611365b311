import { getPriority, setPriority } from "node:os";
import { parentPort, workerData } from "node:worker_threads";
import type { DatabaseAddress } from "@/server/platform/database/database";
import { openReader } from "@/server/platform/database/reader";
import { messageOf } from "@/server/platform/errors";
import { freeGarbage } from "@/server/platform/free-garbage";
import { jobs, type Job, type Reply } from "./jobs";
import { RecordStore } from "./record-store";
import { OutOfTime, Scan } from "./scan";

// Answers each `[id, job]` with `[id, reply]`, in any order. Null closes the worker.

const store = new RecordStore(await openReader(workerData as DatabaseAddress));

/** It can't be undone, and it yields to every other process too, so it waits until calls are busy. */
function lowerPriority(): void {
  // This leaves a tenth of a busy core. Only on Linux is a priority the thread's own.
  if (process.platform === "linux" && getPriority() < 10) setPriority(10);
}

async function run({ name, input, organizationId, deadlineMs, givesWay }: Job): Promise<Reply> {
  if (givesWay) lowerPriority();
  const scan = new Scan(store, organizationId, deadlineMs, givesWay);
  try {
    const output = await jobs[name](scan, input as never);
    return { output, isWorthPacking: scan.isWorthPacking };
  } catch (error) {
    return error instanceof OutOfTime ? { isWorthPacking: scan.isWorthPacking } : { failure: messageOf(error) };
  }
}

parentPort?.on("message", (message: [number, Job] | null) => {
  if (message)
    void run(message[1])
      .then((reply) => parentPort?.postMessage([message[0], reply]))
      .then(freeGarbage);
  else void store.reader.close().finally(() => parentPort?.close());
});
