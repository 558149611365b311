import type { z } from "zod";
import { findRefusal } from "@/server/core/access/actions";
import type { Caller } from "@/server/core/identity/caller";
import { listedOnlyWith } from "@/server/core/operations/fields";
import type { Operation } from "@/server/core/operations/operation";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { jsonSchemaOf } from "@/server/platform/json-schemas";

// A model pays for every listed token in every conversation. What is left out here is still checked, and a refusal
// names it. The OpenAPI document has it all.

const maxInt32 = 2 ** 31 - 1;
// Gemini refuses a large `maxItems`, so one above this is told in words.
const largestMaxItems = 20;

function tellsNothing(keyword: string, value: Json): boolean {
  if (keyword === "default") return value === "" || (Array.isArray(value) && value.length === 0);
  if (keyword === "maximum") return value === maxInt32;
  // A model's API may also refuse a pattern that its own engine can't read.
  return keyword === "minLength" || keyword === "maxLength" || keyword === "pattern";
}

function withMaxItemsTold(schema: JsonObject): JsonObject {
  const { maxItems, description = "", ...rest } = schema as { maxItems?: number; description?: string };
  if (maxItems === undefined || maxItems <= largestMaxItems) return schema;
  return { ...rest, description: `${description} At most ${maxItems}.`.trimStart() };
}

function trim(schema: JsonObject): JsonObject {
  const trimEach = (schemas: JsonObject) =>
    Object.fromEntries(Object.entries(schemas).map(([name, one]) => [name, trimInner(one)]));
  const trimInner = (inner: Json): Json =>
    Array.isArray(inner) ? inner.map(trimInner) : isJsonObject(inner) ? trim(inner) : inner;
  const kept = Object.entries(withMaxItemsTold(schema)).filter(([keyword, value]) => !tellsNothing(keyword, value));
  return Object.fromEntries(
    kept.map(([keyword, value]) => {
      if (keyword === "properties") return [keyword, trimEach(value as JsonObject)];
      return [keyword, ["items", "anyOf", "oneOf"].includes(keyword) ? trimInner(value) : value];
    }),
  );
}

const trimmedInputs = new WeakMap<Operation, JsonObject>();

/** The input schema of one of the gateway's own tools, without the inputs that this caller would be refused. */
export function listedInputOf(caller: Caller, operation: Operation): JsonObject {
  let schema = trimmedInputs.get(operation);
  if (!schema) trimmedInputs.set(operation, (schema = trim(jsonSchemaOf(operation.input, "input") as JsonObject)));
  const usable = Object.entries(schema.properties as JsonObject).filter(([name]) => {
    const needed = listedOnlyWith.get(operation.input.shape[name] as z.ZodType);
    return !needed || !findRefusal(caller, { scope: "admin", action: needed.action });
  });
  return { ...schema, properties: Object.fromEntries(usable) };
}
