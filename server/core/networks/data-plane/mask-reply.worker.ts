import { parentPort } from "node:worker_threads";
import { handOver } from "@/server/platform/bytes";
import { lowerThreadPriority } from "@/server/platform/thread-priority";
import { writeUnread, type MaskJob } from "./mask-reply";

lowerThreadPriority();

parentPort?.on("message", (job: MaskJob) => {
  const bytes = Buffer.from(writeUnread(job));
  parentPort?.postMessage(bytes, handOver(bytes));
});
