import { parentPort, workerData } from "node:worker_threads";
import { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { lowerThreadPriority } from "@/server/platform/thread-priority";
import { wire, type Wiring, type WiringJob, type WiringReply } from "./wiring-job";

lowerThreadPriority();

const keyring = new Keyring(workerData as string);
const post = (reply: WiringReply) => parentPort?.postMessage(reply);

parentPort?.on("message", ({ wiringText, copies }: WiringJob) => {
  try {
    post({ text: stringifyJson(wire(parseJson(wiringText, Infinity) as unknown as Wiring, copies, keyring)) });
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    post({ refusal: error.toJSON() });
  }
});
