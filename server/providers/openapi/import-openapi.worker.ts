import { parentPort, workerData } from "node:worker_threads";
import { handOver } from "@/server/platform/bytes";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { readOpenApi, type ImportedApi, type OpenApiSource } from "./import/read-openapi";

/** Tools cross as lines of JSON, so that the main thread can pause between them and numbers keep their digits. */
export type ImportMessage =
  | { read: [done: number, total: number] }
  | { done: Omit<ImportedApi, "tools">; toolLines: Uint8Array }
  | { failure: ErrorBody };

const post = (message: ImportMessage, transfers?: ArrayBuffer[]) => parentPort?.postMessage(message, transfers);

try {
  const { tools, ...summary } = readOpenApi(workerData as OpenApiSource, (...read) => post({ read }));
  const toolLines = Buffer.concat(tools.map((tool) => Buffer.from(`${stringifyJson(tool)}\n`)));
  post({ done: summary, toolLines }, handOver(toolLines));
} catch (error) {
  if (!(error instanceof ToolgateError)) throw error;
  post({ failure: error.toJSON() });
}
