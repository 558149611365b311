import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import { pathOfPlace, readPath, writeResultPath, type Place, type ResultPath } from "@/server/platform/result-path";
import { wholeCharacterAt } from "@/server/platform/text";
import { openAlong } from "./carried-json";
import { cutToFit, sizeOf } from "./cut";
import { budgetOf, type ReportedCut } from "./truncation";

export interface PieceRequest {
  path: ResultPath;
  offset: number;
  asText: boolean;
  cap: number;
}

/** As much as fits of the value at a path, from an offset on. Answers nothing if the path matches nothing. */
export function readPiece(whole: Json, { path, offset, asText, cap }: PieceRequest) {
  const found = readPath(openAlong(whole, path), path);
  if (found === undefined) return undefined;
  const { rest, start } = skip(asText ? stringifyJson(found) : found, offset);
  const { value, cuts } = cutToFit(rest, sizeOf(rest, cap) <= cap ? cap : budgetOf(cap));

  // Paths and offsets address the whole, not this piece.
  const inWhole = (place: Place) =>
    place.map((step, at) => (at === 0 && typeof step === "number" ? step + start : step));
  const reported = cuts.map(({ place, unit, kept, total }): ReportedCut => {
    const skipped = place.length === 0 ? start : 0;
    const cutPath = writeResultPath(pathOfPlace(path, inWhole(place)));
    return { path: cutPath, unit, kept, total: total + skipped, offset: kept + skipped };
  });
  return { value, cuts: reported };
}

function skip(value: Json, offset: number): { rest: Json; start: number } {
  if (offset === 0) return { rest: value, start: 0 };
  const members = isJsonObject(value) ? Object.entries(value) : undefined;
  const length = typeof value === "string" || Array.isArray(value) ? value.length : (members?.length ?? 0);
  if (offset > length)
    throw invalidArgument("offset", `must be at most ${length}, the length of the value at that path`);
  if (members) return { rest: Object.fromEntries(members.slice(offset)), start: offset };
  const start = typeof value === "string" ? wholeCharacterAt(value, offset) : offset;
  return { rest: (value as string | Json[]).slice(start), start };
}
