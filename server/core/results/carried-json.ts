import { isJsonObject, memberOf, parseJson, type Json } from "@/server/platform/json";
import { eachItem, keyIn, type ResultPath } from "@/server/platform/result-path";

// Supabase's MCP server puts its rows between such marks, amid prose that names them too.
const [fenceStart, fenceEnd] = ["<untrusted-data-", "</untrusted-data-"];

/** The object or list that a string holds as JSON. Any other value stays as it is. */
export function openString(value: Json): Json {
  return typeof value === "string" ? (containerIn(value) ?? containerIn(insideFence(value)) ?? value) : value;
}

function containerIn(text: string): Json | undefined {
  try {
    return /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function insideFence(text: string): string {
  const end = text.indexOf(fenceEnd);
  const start = end < 0 ? -1 : text.lastIndexOf(fenceStart, end);
  return start < 0 ? "" : text.slice(text.indexOf(">", start) + 1, end);
}

/** As much of `whole` as `path` can reach, with each string that the path goes on into opened. */
export function openAlong(whole: Json, path: ResultPath, from = 0): Json {
  const step = path[from];
  if (step === undefined) return whole;
  const value = openString(whole);
  if (step === eachItem) return Array.isArray(value) ? value.map((item) => openAlong(item, path, from + 1)) : value;
  const key = keyIn(value, step);
  const member = memberOf(value, key);
  if (member === undefined) return value;
  const opened = openAlong(member, path, from + 1);
  if (opened === member) return value;
  return isJsonObject(value) ? { [key]: opened } : (value as Json[]).with(key as number, opened);
}
