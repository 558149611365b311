import { ExactNumber, isJsonObject, stringifyJson, toJsonNumber } from "@/server/platform/json";
import type { Json, JsonObject } from "@/server/platform/json";
import { listOf, objectOf, textOf, textsOf, type Warn } from "../api-document";
import { repairPattern } from "./repair-pattern";
import { schemaKeywords } from "./subschemas";

/** Answers the keyword's value as JSON Schema has it, or nothing if it makes no sense. */
type Reader = (value: Json) => Json | undefined;

const anything: Reader = (value) => value;
const flag: Reader = (value) => (typeof value === "boolean" ? value : undefined);
const number: Reader = (value) => {
  const text = textOf(value) ?? "";
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? toJsonNumber(text) : undefined;
};
const numberThat =
  (holds: (value: number) => boolean): Reader =>
  (value) =>
    holds(Number(textOf(value))) ? number(value) : undefined;
const count = numberThat((value) => Number.isInteger(value) && value >= 0);
const names = (value: Json) => [...new Set(textsOf(value))];

const jsonTypes = new Set(["null", "boolean", "integer", "number", "string", "array", "object"]);
const type: Reader = (value) => {
  const types = [
    ...new Set(
      (Array.isArray(value) ? value : [value]).map((name) =>
        name === null ? "null" : (textOf(name)?.toLowerCase() ?? ""),
      ),
    ),
  ];
  if (types.length === 0 || !types.every((name) => jsonTypes.has(name))) return undefined;
  return types.length === 1 ? types[0] : types;
};

const readers = new Map<string, Reader>(
  Object.entries({
    type,
    format: textOf,
    description: (value) => textOf(value)?.trim(),
    default: anything,
    deprecated: flag,
    const: anything,
    enum: (value) => (Array.isArray(value) && value.length > 0 ? value : undefined),
    minimum: number,
    maximum: number,
    exclusiveMinimum: number,
    exclusiveMaximum: number,
    multipleOf: numberThat((value) => value > 0),
    minLength: count,
    maxLength: count,
    pattern: (value) => textsOf([value]).map(repairPattern)[0],
    contentEncoding: textOf,
    contentMediaType: textOf,
    minItems: count,
    maxItems: count,
    uniqueItems: flag,
    minContains: count,
    maxContains: count,
    minProperties: count,
    maxProperties: count,
    required: (value) => (Array.isArray(value) ? names(value) : undefined),
    dependentRequired: (value) =>
      Object.fromEntries(Object.entries(objectOf(value)).map(([name, others]) => [name, names(others)])),
    patternProperties: (value) => {
      const entries = Object.entries(objectOf(value)).map(([key, schema]) => [repairPattern(key), schema]);
      const usable = entries.filter((entry): entry is [string, Json] => entry[0] !== undefined);
      return usable.length === entries.length ? Object.fromEntries(usable) : undefined;
    },
  } satisfies Record<string, Reader>),
);

const shapeReaders: Record<string, Reader> = {
  one: (value) => (isJsonObject(value) || typeof value === "boolean" ? value : undefined),
  list: (value) => (Array.isArray(value) && value.length > 0 ? value : undefined),
  map: (value) => (isJsonObject(value) ? value : undefined),
};

/** One level of a schema in 2020-12 terms, without titles, examples and extensions. Subschemas stay as they are. */
export function convertKeywords(source: JsonObject, warn: Warn): JsonObject {
  const schema: JsonObject = {};
  for (const [keyword, value] of Object.entries(modernize(source))) {
    const read = readers.get(keyword) ?? shapeReaders[schemaKeywords.get(keyword) ?? ""];
    // In YAML, a keyword with nothing after it is null.
    if (!read || value === undefined || (value === null && read !== anything)) continue;
    const converted = read(value);
    if (converted !== undefined) schema[keyword] = converted;
    else warn(`\`${keyword}: ${stringifyJson(value)}\` is not valid JSON Schema, so only the upstream checks it`);
  }
  if (schema.description === "") delete schema.description;
  if (schema.deprecated === false) delete schema.deprecated;
  if (schema.type === "string" && Array.isArray(schema.enum)) schema.enum = schema.enum.map(asStringChoice);
  return schema;
}

/** An unquoted `1.0` among the choices for a string could never be chosen. */
function asStringChoice(choice: Json): Json {
  return choice instanceof ExactNumber || typeof choice !== "object" ? String(choice) : choice;
}

/** Respells what the drafts behind OpenAPI 2.0 and 3.0 say differently. */
function modernize(source: JsonObject): Partial<JsonObject> {
  const schema: Partial<JsonObject> = { ...source };
  if (source.type === "file") Object.assign(schema, { type: "string", format: "binary" });

  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (source[exclusive] === false) schema[exclusive] = undefined;
    if (source[exclusive] === true) Object.assign(schema, { [exclusive]: source[bound], [bound]: undefined });
  }

  if (Array.isArray(source.items)) Object.assign(schema, { prefixItems: source.items, items: source.additionalItems });

  for (const [name, dependency] of Object.entries(objectOf(source.dependencies))) {
    const keyword = Array.isArray(dependency) ? "dependentRequired" : "dependentSchemas";
    schema[keyword] = { ...objectOf(schema[keyword]), [name]: dependency };
  }

  // Many documents put `required: true` on the property itself.
  if (typeof source.required === "boolean") delete schema.required;
  const marked = Object.entries(objectOf(source.properties)).filter(([, item]) => objectOf(item).required === true);
  if (marked.length > 0) schema.required = [...listOf(schema.required), ...marked.map(([name]) => name)];
  return schema;
}

const refusesNull = ["$ref", "allOf", "anyOf", "oneOf", "not", "if", "const"];

export function allowNull(schema: JsonObject): JsonObject {
  if (refusesNull.some((keyword) => keyword in schema)) {
    const { description, ...rest } = schema;
    const choices = Object.keys(rest).join() === "anyOf" ? listOf(rest.anyOf) : [rest];
    return { ...(description && { description }), anyOf: [...choices, { type: "null" }] };
  }
  const widened = { ...schema };
  if (schema.type && !listOf(schema.type).includes("null")) widened.type = [...listOf(schema.type), "null"];
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) widened.enum = [...schema.enum, null];
  return widened;
}
