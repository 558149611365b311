import pg from "pg";
import { ExactNumber, mapLeaves, stringifyJson, type Json } from "@/server/platform/json";
import { exactJson, exactNumber } from "../sql/rows";

type Decode = (text: string) => Json;

const { BOOL, INT2, INT4, INT8, OID, FLOAT4, FLOAT8, NUMERIC, JSON: JSON_TEXT, JSONB } = pg.types.builtins;

const decoders = new Map<number, Decode>([
  [BOOL, (text) => text === "t"],
  ...[INT2, INT4, INT8, OID, FLOAT4, FLOAT8, NUMERIC].map((type) => [type, exactNumber] as const),
  ...[JSON_TEXT, JSONB].map((type) => [type, exactJson] as const),
]);

const textArray = 1009;
const splitArray = (pg.types.getTypeParser as (type: number) => Decode)(textArray);

/** Any other type, times and bytes among them, stays the text that the server wrote. */
export function decoderOf(type: number, element?: number | null): Decode {
  const decode = decoders.get(element ?? type) ?? String;
  if (!element) return decode;
  // An array that doesn't start at 1 comes with its bounds, which a list would lose.
  return (text) =>
    text.startsWith("[")
      ? text
      : mapLeaves(splitArray(text), (leaf) => (typeof leaf === "string" ? decode(leaf) : leaf));
}

/** A list becomes an array, and an object JSON. */
export function encodeParam(value: Json): string | null {
  if (value === null || typeof value === "string") return value;
  if (value instanceof ExactNumber || !Array.isArray(value)) return stringifyJson(value);
  const element = (item: Json) =>
    Array.isArray(item) || item === null
      ? (encodeParam(item) ?? "NULL")
      : `"${encodeParam(item)?.replace(/["\\]/g, "\\$&")}"`;
  return `{${value.map(element).join()}}`;
}
