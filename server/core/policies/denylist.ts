import { isJsonObject, parseJson, type Json } from "@/server/platform/json";
import { equalityKey, isJsonNumber } from "@/server/platform/json-schema/decimals";
import { configuredAddresses, parseAddresses, writeAddress, type ParsingBudget } from "@/server/platform/addresses";

export type JsonKind = "string" | "number" | "boolean" | "null" | "array" | "object";

export function kindOf(value: Json): JsonKind {
  if (value === null) return "null";
  if (isJsonNumber(value)) return "number";
  return Array.isArray(value) ? "array" : (typeof value as JsonKind);
}

/** The same for values that a denylist can't tell apart. */
export function foldedKey(value: Json): string {
  return typeof value === "string" ? `"${value.normalize("NFKC").trim().toLowerCase()}` : equalityKey(value);
}

/** Also finds a denied value inside an address list, or inside JSON in a string, which some upstreams unpack. */
export function compileDenylist(values: Json[]): (value: Json, budget: ParsingBudget) => boolean {
  const keys = new Set(values.map(foldedKey));
  const addresses = new Set(values.flatMap((value) => configuredAddresses(value) ?? []).map(writeAddress));

  return function isDenied(value, budget): boolean {
    if (Array.isArray(value) || isJsonObject(value)) return Object.values(value).some((item) => isDenied(item, budget));
    if (keys.has(foldedKey(value))) return true;
    if (typeof value !== "string") return false;
    const unpacked = unpackJson(value);
    if (unpacked !== undefined) return isDenied(unpacked, budget);
    if (addresses.size === 0 || !value.normalize("NFKC").includes("@")) return false;
    return parseAddresses(value, budget)?.some((address) => addresses.has(writeAddress(address))) ?? true;
  };
}

function unpackJson(text: string): Json | undefined {
  if (!/^\s*[[{"]/.test(text)) return undefined;
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
