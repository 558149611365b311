import { getPriority, setPriority } from "node:os";
import { parentPort, workerData } from "node:worker_threads";
import { handOver } from "@/server/platform/bytes";
import { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { runJob, type JobReply, type ResultJob } from "./result-job";

const [addedNiceness, maxNiceness] = [5, 19];

// With no core to spare, small calls go first. Only on Linux is a priority the thread's own.
if (process.platform === "linux") {
  try {
    setPriority(Math.min(getPriority() + addedNiceness, maxNiceness));
  } catch {
    // Some sandboxes forbid it.
  }
}

const keyring = new Keyring(workerData as string);
const post = (reply: JobReply) => parentPort?.postMessage(reply, reply.copy?.pieces.flatMap(handOver));

parentPort?.on("message", (job: ResultJob) => {
  try {
    post(runJob(job, keyring));
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    post({ text: "", refusal: error.toJSON() });
  }
});
