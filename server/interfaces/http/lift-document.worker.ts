import { parentPort, workerData } from "node:worker_threads";
import { handOver } from "@/server/platform/bytes";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { isJsonObject, stringifyJson } from "@/server/platform/json";
import { parseBody } from "./messages";

export interface LiftRequest {
  body: Uint8Array;
  /** tRPC's input is JSON in a JSON string. */
  isQuoted: boolean;
}

export type LiftAnswer = { body: Uint8Array; spec?: Uint8Array } | { failure: ErrorBody };

function lift({ body, isQuoted }: LiftRequest): LiftAnswer {
  try {
    const outer = parseBody(Buffer.from(body), 1);
    if (isQuoted && typeof outer !== "string") return { body };
    const input = isQuoted ? parseBody(Buffer.from(outer as string), 1) : outer;
    if (!isJsonObject(input)) return { body };
    const { spec, ...others } = input;
    if (typeof spec !== "string" || !spec.isWellFormed()) return { body };
    const rest = stringifyJson(others);
    return { body: Buffer.from(isQuoted ? JSON.stringify(rest) : rest), spec: Buffer.from(spec) };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { failure: error.toJSON() };
  }
}

const answer = lift(workerData as LiftRequest);
parentPort?.postMessage(answer, "failure" in answer ? [] : handOver(answer.spec ?? answer.body));
