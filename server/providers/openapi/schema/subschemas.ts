import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { listOf, objectOf } from "../api-document";

type Shape = "one" | "list" | "map";

/** The keywords whose schemas judge the value itself, and not a part of it. */
const inPlaceKeywords = new Map<string, Shape>([
  ["allOf", "list"],
  ["anyOf", "list"],
  ["oneOf", "list"],
  ["not", "one"],
  ["if", "one"],
  ["then", "one"],
  ["else", "one"],
  ["dependentSchemas", "map"],
]);

export const schemaKeywords = new Map<string, Shape>([
  ...inPlaceKeywords,
  ["properties", "map"],
  ["patternProperties", "map"],
  ["additionalProperties", "one"],
  ["unevaluatedProperties", "one"],
  ["propertyNames", "one"],
  ["prefixItems", "list"],
  ["items", "one"],
  ["unevaluatedItems", "one"],
  ["contains", "one"],
]);

export function isInPlace(keyword: string): boolean {
  return inPlaceKeywords.has(keyword);
}

/** A copy of `schema` with each schema directly inside it replaced. */
export function mapSubschemas(schema: JsonObject, replace: (subschema: Json, keyword: string) => Json): JsonObject {
  const copy = { ...schema };
  for (const [keyword, value] of Object.entries(schema)) {
    const shape = schemaKeywords.get(keyword);
    if (shape === "one") copy[keyword] = replace(value, keyword);
    if (shape === "list") copy[keyword] = listOf(value).map((item) => replace(item, keyword));
    if (shape === "map") {
      const entries = Object.entries(objectOf(value));
      copy[keyword] = Object.fromEntries(entries.map(([name, item]) => [name, replace(item, keyword)]));
    }
  }
  return copy;
}

export function subschemasOf(schema: JsonObject, keywords = schemaKeywords): JsonObject[] {
  return Object.entries(schema).flatMap(([keyword, value]) => {
    const shape = keywords.get(keyword);
    return shape ? (shape === "map" ? Object.values(objectOf(value)) : listOf(value)).filter(isJsonObject) : [];
  });
}

export function inPlaceSubschemasOf(schema: JsonObject): JsonObject[] {
  return subschemasOf(schema, inPlaceKeywords);
}

/** The schemas that a value must all meet: this one, and those behind its `$ref` and `allOf`. */
export function conjunctsOf(schema: Json | undefined, lookUp: (ref: string) => Json | undefined): JsonObject[] {
  const found = new Set([schema].filter(isJsonObject));
  for (const part of found) {
    const target = typeof part.$ref === "string" ? lookUp(part.$ref) : undefined;
    for (const next of [target, ...listOf(part.allOf)]) if (isJsonObject(next)) found.add(next);
  }
  return [...found];
}

const annotations = new Set(["description", "default", "deprecated"]);

/** `schema` and what `siblings` ask as one schema, as flat as their meaning allows. */
export function combine(schema: Json, siblings: JsonObject): Json {
  const keywords = Object.keys(siblings);
  if (keywords.length === 0) return schema;
  if (isJsonObject(schema) && keywords.every((keyword) => annotations.has(keyword))) return { ...schema, ...siblings };
  return { ...siblings, allOf: [schema, ...listOf(siblings.allOf)] };
}
