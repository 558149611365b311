import { parentPort, workerData } from "node:worker_threads";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import { readOpenApi, type ImportedApi, type OpenApiSource } from "./import/read-openapi";

/** Tools cross one by one, so that the main thread can pause between them, and as text, to keep exact numbers. */
export type ImportMessage = { toolJson: string } | { done: Omit<ImportedApi, "tools"> } | { failure: ErrorBody };

// Each tool holds its own copy of the schemas that it uses, so a small document can give a vast catalog.
const maxCatalogMegabytes = 200;

const post = (message: ImportMessage) => parentPort?.postMessage(message);

try {
  const { tools, ...summary } = readOpenApi(workerData as OpenApiSource);
  let characters = 0;
  for (const tool of tools) {
    const toolJson = stringifyJson(tool);
    characters += toolJson.length;
    if (characters > maxCatalogMegabytes * megabyte) {
      const message = `The document's tools come to more than ${maxCatalogMegabytes} MB. Import a part of its paths.`;
      throw new ToolgateError("TOO_LARGE", message);
    }
    post({ toolJson });
  }
  post({ done: summary });
} catch (error) {
  if (!(error instanceof ToolgateError)) throw error;
  post({ failure: error.toJSON() });
}
