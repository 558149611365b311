import { parentPort, workerData } from "node:worker_threads";
import { asBuffer, handOver } from "@/server/platform/bytes";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { parseBody } from "./messages";

export interface LiftRequest {
  body: Uint8Array;
  /** tRPC's input is JSON in a JSON string. */
  isQuoted: boolean;
}

export type LiftAnswer = { body: Uint8Array; spec?: Uint8Array } | { failure: ErrorBody };

function readQuoted(body: Buffer): Json {
  const text = parseBody(body, 1);
  try {
    return typeof text === "string" ? parseJson(text, limits.jsonDepth + 1, limits.exactNumbersInRequest) : null;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new ToolgateError("INVALID_ARGUMENTS", `The request's input is not valid JSON: ${error.message}.`);
  }
}

function lift({ body, isQuoted }: LiftRequest): LiftAnswer {
  try {
    const input = isQuoted ? readQuoted(asBuffer(body)) : parseBody(asBuffer(body), 1);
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
