import { parentPort, workerData } from "node:worker_threads";
import { handOver } from "@/server/platform/bytes";
import { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { freeGarbage } from "@/server/platform/free-garbage";
import { lowerThreadPriority } from "@/server/platform/thread-priority";
import { runJob, type JobReply, type ResultJob } from "./result-job";

lowerThreadPriority();

const keyring = new Keyring(workerData as string);
const post = (reply: JobReply) => parentPort?.postMessage(reply, reply.copy?.pieces.flatMap(handOver));

parentPort?.on("message", (job: ResultJob) => {
  try {
    post(runJob(job, keyring));
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    post({ text: "", refusal: error.toJSON() });
  }
  if (job.task === "prepare") freeGarbage();
});
