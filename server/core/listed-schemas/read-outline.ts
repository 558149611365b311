import { asList, asObject, lookUp } from "../policies/schema-refs";
import { ExactNumber, isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { listedName } from "./aliases";
import { anything, asOneObject, both, either, withoutChoice, type Outline, type Scalar } from "./outline";

const typeNames: Json[] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems"];
// Told in words, since some clients refuse these keywords or some of their values.
const toldKeywords = ["format", "contentEncoding", "maxItems", "multipleOf"];
// References can multiply without end, so one reading follows them only this far.
const maxSchemasRead = 3000;
const maxOpenRefs = 64;

export interface Reading {
  outline: Outline;
  /** The root's choices, in words. */
  choices: string[];
  isAbridged: boolean;
  isExhausted: boolean;
}

/** A schema's outline down to `maxDepth`, with references inlined and no choice at the root. */
export function readOutline(root: JsonObject, maxDepth: number): Reading {
  const choices = new Set<string>();
  const openRefs = new Set<Json>([root]);
  let readCount = 0;
  let isAbridged = false;

  function read(schema: Json | undefined, depth: number): Outline {
    if (!isJsonObject(schema)) return anything;
    readCount++;
    const inPlace = (inner: Json | undefined) => read(inner, depth);
    const parts = [follow(schema.$ref, depth), ...asList(schema.allOf).map(inPlace)];
    for (const keyword of ["oneOf", "anyOf"] as const) {
      const branches = asList(schema[keyword]).map(inPlace);
      if (branches.length === 0) continue;
      if (depth === 0) choices.add(describeChoice(keyword, branches));
      parts.push(depth === 0 ? asOneObject(branches) : either(branches));
    }
    if (schema.if !== undefined) parts.push(asOneObject([schema.then, schema.else].map(inPlace)));
    for (const dependent of Object.values({ ...asObject(schema.dependencies), ...asObject(schema.dependentSchemas) }))
      parts.push(asOneObject([inPlace(dependent), anything]));
    const own = { ...readOwn(schema), ...readMembers(schema, depth + 1) };
    return parts.filter((part) => part !== anything).reduce(both, own);
  }

  function follow(ref: Json | undefined, depth: number): Outline {
    if (ref === undefined) return anything;
    const target = lookUp(root, ref);
    if (!isJsonObject(target) || openRefs.has(target) || openRefs.size > maxOpenRefs || readCount > maxSchemasRead) {
      isAbridged = true;
      return isJsonObject(target) ? readOwn(target) : anything;
    }
    openRefs.add(target);
    const outline = read(target, depth);
    openRefs.delete(target);
    return outline;
  }

  function readMembers(schema: JsonObject, depth: number): Partial<Outline> {
    const { properties, additionalProperties: extras, patternProperties, items, prefixItems } = schema;
    if (depth > maxDepth) {
      isAbridged ||= [properties, items].some((part) => part !== undefined);
      return {};
    }
    const declared = Object.entries(asObject(properties)).filter(([, property]) => property !== false);
    const required = asList(schema.required).filter((name) => typeof name === "string");
    const members: Partial<Outline> = {};
    if (declared.length > 0) members.properties = new Map(declared.map(([name, one]) => [name, read(one, depth)]));
    if (required.length > 0) members.required = required;
    if (!patternProperties && (extras === false || isJsonObject(extras)))
      members.additionalProperties = extras && read(extras, depth);
    // A tuple's items are listed as a choice.
    const itemSchemas = Array.isArray(items) ? [...items, schema.additionalItems] : [...asList(prefixItems), items];
    if (itemSchemas.some(isJsonObject))
      members.items = either(itemSchemas.filter((one) => one !== false).map((one) => read(one, depth)));
    return members;
  }

  const outline = withoutChoice(read(root, 0));
  return { outline, choices: [...choices], isAbridged, isExhausted: readCount > maxSchemasRead };
}

/** The SDK writes only JavaScript numbers, which keep 15 digits for sure. */
function wouldBeRounded(value: Json | undefined): boolean {
  if (Array.isArray(value) || isJsonObject(value)) return Object.values(value).some(wouldBeRounded);
  if (!(value instanceof ExactNumber)) return false;
  const digits = value.text.replace(/e.*|\D/gi, "");
  return /[1-9]\d{15}/.test(digits) || /e[+-]?\d{3}/i.test(value.text);
}

function scalarOf(value: Json | undefined): Scalar | undefined {
  const plain = value instanceof ExactNumber && !wouldBeRounded(value) ? Number(value.text) : value;
  return typeof plain === "object" && plain !== null ? undefined : plain;
}

function scalarsOf(values: Json | undefined): Scalar[] | undefined {
  const scalars = asList(values).map(scalarOf);
  return scalars.length > 0 && scalars.every((one) => one !== undefined) ? [...new Set(scalars)] : undefined;
}

function readOwn(schema: JsonObject): Outline {
  const types = [schema.type ?? []].flat().filter((name) => typeNames.includes(name)) as string[];
  const keywords: Outline["keywords"] = {};
  for (const name of bounds) if (typeof scalarOf(schema[name]) === "number") keywords[name] = scalarOf(schema[name]);
  // A model's API reads patterns with an engine that may not know Unicode's classes.
  const isOddPattern = typeof schema.pattern === "string" && /\\p\{/i.test(schema.pattern);
  if (typeof schema.pattern === "string" && !isOddPattern) keywords.pattern = schema.pattern;
  if (schema.default !== undefined && !wouldBeRounded(schema.default))
    keywords.default = JSON.parse(stringifyJson(schema.default));
  const { enum: denied, ...otherwise } = asObject(schema.not);
  if (scalarsOf(denied) && Object.keys(otherwise).length === 0) keywords.not = { enum: scalarsOf(denied) };
  const rounded = [...bounds, "enum", "const", "default"].filter((name) => wouldBeRounded(schema[name]));
  const told = [...toldKeywords, ...rounded, ...(isOddPattern ? ["pattern"] : [])].flatMap((name) => {
    const value = schema[name];
    return value === undefined ? [] : `${name}: ${typeof value === "string" ? value : stringifyJson(value)}.`;
  });
  return {
    type: types.length > 0 ? [...new Set(schema.nullable === true ? [...types, "null"] : types)] : undefined,
    notes: [schema.deprecated === true && "Deprecated.", schema.description, ...told].filter(
      (note) => typeof note === "string",
    ),
    enum: scalarsOf(schema.const === undefined ? schema.enum : [schema.const]),
    keywords,
  };
}

function describeChoice(keyword: "oneOf" | "anyOf", branches: Outline[]): string {
  const described = branches.map(({ required, properties = new Map<string, Outline>() }) => {
    const names = (required?.length ? required : [...properties.keys()]).map((name) => {
      const values = properties.get(name)?.enum;
      return `\`${listedName(name)}\`${values?.length === 1 ? ` = ${JSON.stringify(values[0])}` : ""}`;
    });
    return `(${names.join(required?.length ? " with " : ", ") || "nothing more"})`;
  });
  return `Give ${keyword === "oneOf" ? "exactly" : "at least"} one of: ${[...new Set(described)].join(" or ")}.`;
}
