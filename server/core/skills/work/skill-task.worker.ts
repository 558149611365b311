import { parentPort } from "node:worker_threads";
import { ToolgateError } from "@/server/platform/errors";
import { lowerThreadPriority } from "@/server/platform/thread-priority";
import type { TaskJob, TaskReply } from "./run-task";
import { tasks } from "./tasks";

lowerThreadPriority();

const post = (reply: TaskReply) => parentPort?.postMessage(reply);

parentPort?.on("message", ({ name, input }: TaskJob) => {
  try {
    post({ output: tasks[name](input as never) });
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    post({ refusal: error.toJSON() });
  }
});
