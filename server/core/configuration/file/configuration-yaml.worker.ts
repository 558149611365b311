import { parentPort } from "node:worker_threads";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { lowerThreadPriority } from "@/server/platform/thread-priority";
import type { Fault } from "./faults";
import { locate, readYaml, writeYaml } from "./yaml-text";

/** Exact numbers cross threads only as JSON. Definitions have none, and are too large to go through it. */
export interface Sections {
  json: string;
  definitions?: Json;
}

const tasks = {
  read(text: string): Sections {
    const { definitions, ...rest } = readYaml(text);
    return { json: stringifyJson(rest), definitions };
  },
  write: ({ header, json, definitions }: Sections & { header: string }): Uint8Array =>
    Buffer.from(header + writeYaml({ ...(parseJson(json, Infinity) as JsonObject), definitions })),
  locate: ({ text, faults }: { text: string; faults: Fault[] }) => locate(text, faults),
};

export type Tasks = typeof tasks;
export interface YamlJob {
  task: keyof Tasks;
  input: unknown;
}
export type YamlReply = { output: unknown } | { refusal: ErrorBody };

lowerThreadPriority();

parentPort?.on("message", ({ task, input }: YamlJob) => {
  try {
    parentPort?.postMessage({ output: tasks[task](input as never) });
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    parentPort?.postMessage({ refusal: error.toJSON() });
  }
});
