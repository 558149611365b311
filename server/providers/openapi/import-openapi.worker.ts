import { parentPort, workerData } from "node:worker_threads";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { readOpenApi, type ImportedApi, type OpenApiSource } from "./import/read-openapi";

/** Tools cross one by one, so that the main thread can pause between them, and as text, to keep exact numbers. */
export type ImportMessage =
  | { read: [done: number, total: number] }
  | { toolJson: string }
  | { done: Omit<ImportedApi, "tools"> }
  | { failure: ErrorBody };

const post = (message: ImportMessage) => parentPort?.postMessage(message);

try {
  const { tools, ...summary } = readOpenApi(workerData as OpenApiSource, (...read) => post({ read }));
  for (const tool of tools) post({ toolJson: stringifyJson(tool) });
  post({ done: summary });
} catch (error) {
  if (!(error instanceof ToolgateError)) throw error;
  post({ failure: error.toJSON() });
}
