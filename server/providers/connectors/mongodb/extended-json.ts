import { BSON, Decimal128, Long, Timestamp } from "mongodb";
import { z } from "zod";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { ExactNumber, isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";

// Relaxed Extended JSON, but for the numbers that it would round. The library's own reader and writer take every
// number through a double, so they get only the wrappers.

const wrappers = new Set(
  "$oid $date $numberInt $numberLong $numberDouble $numberDecimal $binary $uuid $regularExpression $timestamp $minKey $maxKey".split(
    " ",
  ),
);
const dateText = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);
const doubleDigits = 17;

const fits = (bits: number, text: string) => /^-?\d+$/.test(text) && BigInt.asIntN(bits, BigInt(text)) === BigInt(text);

function readNumber(text: string): unknown {
  if (fits(64, text)) return Long.fromString(text);
  const digits = text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  return digits.length > doubleDigits ? Decimal128.fromString(text) : Number(text);
}

/** The library takes a time with no zone as local, and wraps an integer that is too large. */
function readWrapper(wrapper: JsonObject): unknown {
  const { $date, $numberInt, $numberLong } = wrapper;
  if (typeof $date === "string" && !dateText.safeParse($date).success)
    throw new Error("give a time with its zone, such as 2026-05-01T12:00:00Z");
  const integer = $numberLong ?? $numberInt;
  if (integer !== undefined && !(typeof integer === "string" && fits($numberLong ? 64 : 32, integer)))
    throw new Error("give an integer in its range, as a string");
  const value: unknown =
    typeof $date === "number" ? new Date($date) : BSON.EJSON.deserialize(wrapper, { relaxed: false });
  if (isDocument(value) || (value instanceof Date && Number.isNaN(value.getTime()))) throw new Error("check its form");
  return value;
}

export function fromExtendedJson(value: Json): unknown {
  if (Array.isArray(value)) return value.map(fromExtendedJson);
  try {
    if (value instanceof ExactNumber || isLargeInteger(value)) return readNumber(stringifyJson(value));
    if (!isJsonObject(value)) return value;
    const [name = "", other] = Object.keys(value);
    if (wrappers.has(name) && other === undefined) return readWrapper(value);
  } catch (error) {
    const message = `${shorten(stringifyJson(value), 200)} is no value of MongoDB's: ${messageOf(error)}.`;
    throw new ToolgateError("INVALID_ARGUMENTS", message, { sent: false });
  }
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, fromExtendedJson(member)]));
}

const isLargeInteger = (value: unknown) => Number.isInteger(value) && !Number.isSafeInteger(value);

export const isDocument = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Takes what `BSON.deserialize` gives with `promoteLongs: false`. */
export function toExtendedJson(value: unknown): Json {
  if (Array.isArray(value)) return value.map(toExtendedJson);
  if (isDocument(value))
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, toExtendedJson(member)]));
  if (value instanceof Long && !(value instanceof Timestamp) && Number.isSafeInteger(value.toNumber()))
    return value.toNumber();
  if (typeof value === "number")
    return Number.isFinite(value) && !isLargeInteger(value) ? value : { $numberDouble: String(value) };
  if (typeof value === "string" || typeof value === "boolean") return value;
  return BSON.EJSON.serialize(value ?? null, { relaxed: value instanceof Date });
}
