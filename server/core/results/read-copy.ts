import { ToolgateError } from "@/server/platform/errors";
import type { Json, JsonObject } from "@/server/platform/json";
import { describeShape, stepsOf } from "@/server/platform/result-path";
import { project, type Projection } from "./projection";
import { readPiece } from "./read-piece";
import { capOf, reportCuts, type CappedTool, type Part, type Truncation } from "./truncation";

export interface CopyRequest {
  part: Part;
  fields?: string[];
  path: string;
  offset: number;
  as_text: boolean;
  max_response_chars?: number;
  /** Absent if it has been deleted. */
  tool?: CappedTool;
}

export interface Fetched {
  result: Json;
  projection?: Projection;
  truncation?: Truncation;
}

export function readCopy(parts: JsonObject, request: CopyRequest): Fetched {
  const { part, fields, path, offset, as_text, max_response_chars, tool } = request;
  const hasFailed = parts.error !== undefined;
  const stored = parts[part];
  if (stored === undefined || (stored === null && part !== "result"))
    throw new ToolgateError(
      "NOT_FOUND",
      `The copy of that call holds no ${part}.${hasFailed ? " It failed: give the part that its cut names." : ""}`,
    );

  const projected = fields?.length && part === "result" ? project(stored, fields) : undefined;
  const whole = projected ? projected.value : stored;
  const cap = capOf(tool, max_response_chars);
  const piece = readPiece(whole, { path: stepsOf(path), offset, asText: as_text, cap });
  if (!piece) {
    const message = `Nothing is at \`${path}\`. Paths start inside ${part}, which is ${describeShape(whole)}.`;
    throw new ToolgateError("NOT_FOUND", message, { path_matched: false });
  }
  const cuts = piece.cuts.map((cut) => (part === "result" ? cut : { part, ...cut }));
  const repeated = [projected !== undefined && "fields", as_text && "as_text"];
  const truncation = cuts.length > 0 ? reportCuts(cuts, { tool, cap, repeated }) : undefined;
  return { result: piece.value, projection: projected?.projection, truncation };
}
