import type { AnySchemaObject, FuncKeywordDefinition } from "ajv";
import type { DataValidateFunction, DataValidationCxt } from "ajv/dist/types";
import { ToolgateError } from "../errors";
import { ExactNumber, stringifyJson, type Json, type JsonObject } from "../json";
import { limits } from "../limits";
import { shorten } from "../text";
import { compareNumbers, equalityKey, isJsonNumber, isMultipleOf, type JsonNumber } from "./decimals";

// Ajv knows only JavaScript numbers. It is given copies with stand-ins, and every keyword that looks at a number's
// value is replaced by one that goes back to the original.

const originals = new WeakMap<object, Json>();

/** `value` itself if it holds no exact number. */
export function withStandIns(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof ExactNumber) return standInFor(value);
  // A request may hold millions of values, so nothing is allocated for one that stays as it is.
  let copy: Json[] | JsonObject | undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const item = withStandIns(value[index] as Json);
      if (item !== value[index]) ((copy ??= value.slice()) as Json[])[index] = item;
    }
  } else {
    for (const key in value) {
      const member = withStandIns(value[key] as Json);
      if (member !== value[key]) ((copy ??= { ...value }) as JsonObject)[key] = member;
    }
  }
  if (copy) originals.set(copy, value);
  return copy ?? value;
}

/** Finite, and an integer exactly when the original is one. */
function standInFor(number: ExactNumber): number {
  if (number.text.length > limits.numberCharacters) {
    throw new ToolgateError("TOO_LARGE", `A number is more than ${limits.numberCharacters} characters long.`);
  }
  // Decimal arithmetic is slow, and only an exponent calls for it.
  if (/e/i.test(number.text) ? !isMultipleOf(number, 1) : /\.0*[1-9]/.test(number.text)) return 0.5;
  return Number.isFinite(Number(number.text)) ? Number(number.text) : Number.MAX_VALUE;
}

function originalOf(data: Json, context: DataValidationCxt | undefined): Json {
  if (typeof data === "object" && data !== null) return originals.get(data) ?? data;
  if (typeof data !== "number" || !context?.parentData) return data;
  const parent = originals.get(context.parentData) as JsonObject | undefined;
  return parent?.[context.parentDataProperty] ?? data;
}

/** Answers what is wrong with a value, if anything. */
type Check = (value: Json) => string | undefined;

function exactKeyword(
  keyword: string,
  type: FuncKeywordDefinition["type"],
  prepare: (setting: Json, schema: JsonObject) => Check,
): FuncKeywordDefinition & { keyword: string } {
  return {
    keyword,
    type,
    compile(_standIn: unknown, standInSchema: AnySchemaObject) {
      const schema = (originals.get(standInSchema) ?? standInSchema) as JsonObject;
      const check = prepare(schema[keyword] ?? null, schema);
      const validate: DataValidateFunction = (data: Json, context) => {
        const message = check(originalOf(data, context));
        if (message) validate.errors = [{ keyword, message, params: {} }];
        return !message;
      };
      return validate;
    },
  };
}

function bound(keyword: string, side: 1 | -1, isExclusive: (schema: JsonObject) => boolean) {
  return exactKeyword(keyword, "number", (limit, schema) => {
    if (typeof limit === "boolean") return () => undefined;
    if (!isJsonNumber(limit)) throw new Error(`${keyword} must be a number`);
    const exclusive = isExclusive(schema);
    const words = side === 1 ? (exclusive ? "more than" : "at least") : exclusive ? "less than" : "at most";
    return (value) => {
      const margin = side * compareNumbers(value as JsonNumber, limit);
      return margin > 0 || (margin === 0 && !exclusive) ? undefined : `must be ${words} ${String(limit)}`;
    };
  });
}

function oneOfValues(allowed: Json): Check {
  if (!Array.isArray(allowed)) throw new Error("enum must be an array");
  const keys = new Set(allowed.map(equalityKey));
  const listed = shorten(allowed.map((value) => stringifyJson(value)).join(", "), 500);
  const problem = allowed.length === 1 ? `must be ${listed}` : `must be one of ${listed}`;
  return (value) => (keys.has(equalityKey(value)) ? undefined : problem);
}

export const exactKeywords = [
  // Draft 4 makes a bound exclusive with a flag beside it.
  bound("minimum", 1, (schema) => schema.exclusiveMinimum === true),
  bound("maximum", -1, (schema) => schema.exclusiveMaximum === true),
  bound("exclusiveMinimum", 1, () => true),
  bound("exclusiveMaximum", -1, () => true),
  exactKeyword("multipleOf", "number", (unit) => {
    if (!isJsonNumber(unit)) throw new Error("multipleOf must be a number");
    return (value) => (isMultipleOf(value as JsonNumber, unit) ? undefined : `must be a multiple of ${String(unit)}`);
  }),
  exactKeyword("enum", undefined, oneOfValues),
  exactKeyword("const", undefined, (value) => oneOfValues([value])),
  exactKeyword("uniqueItems", "array", (isRequired) => (value) => {
    const items = value as Json[];
    return !isRequired || new Set(items.map(equalityKey)).size === items.length ? undefined : "must not repeat an item";
  }),
];
