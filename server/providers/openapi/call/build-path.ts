import type { JsonObject } from "@/server/platform/json";
import type { ParameterBinding, PathSegment } from "../binding";
import { unsendable, valueOf } from "./argument-text";
import { toInlineText } from "./styles";

// Also when encoded, even twice: proxies decode before they resolve dots.
const dotSegment = /(^|\/|%(25)?(2F|5C))(\.|%(25)?2E){1,2}($|\/|;|%(25)?(2F|5C|3B))/i;

/** The encoded path, from its first slash. No argument can add, remove or climb out of a segment. */
export function buildPath(segments: PathSegment[], args: JsonObject): string {
  let path = "";
  for (const segment of segments) {
    let text = "";
    let filled: ParameterBinding | undefined;
    for (const part of segment) {
      if (typeof part !== "string") filled = part;
      text += typeof part === "string" ? part : expand(part, args);
    }
    if (filled && dotSegment.test(text)) {
      throw unsendable(filled.argument, 'would put "." or ".." in the path, and so name another resource');
    }
    path += `/${text}`;
  }
  return path;
}

function expand(parameter: ParameterBinding, args: JsonObject): string {
  const value = valueOf(args, parameter.argument) ?? "";
  const text = value === "" ? "" : toInlineText(parameter, value, encodeURIComponent);
  if (text === "") throw unsendable(parameter.argument, "is part of the path, so it can't be empty");
  if (!parameter.spansSegments) return text;
  const pieces = text.split("%2F");
  if (pieces.includes(""))
    throw unsendable(parameter.argument, "can't start or end with a slash, or have two in a row");
  return pieces.join("/");
}
