import { parentPort, workerData } from "node:worker_threads";
import { readApiList } from "./api-list";

parentPort?.postMessage(readApiList(new TextDecoder().decode(workerData as Uint8Array)));
