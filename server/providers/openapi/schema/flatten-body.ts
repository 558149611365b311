import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { listOf, objectOf, textsOf } from "../api-document";
import { combine, conjunctsOf, inPlaceSubschemasOf, isInPlace, mapSubschemas } from "./subschemas";

type LookUp = (ref: string) => Json;

export interface Neighbour {
  argument: string;
  required: boolean;
}

/** An object body's schema, taken apart so that its properties can stand beside the parameters. */
export interface FlatBody {
  properties: Map<string, Json>;
  required: string[];
  /** What else the body must meet, rewritten to hold for the arguments as a whole. */
  rules: JsonObject[];
  /** Whether the document declares that the body takes properties which it doesn't name. */
  isOpen: boolean;
}

const ruleKeywords = new Set([
  "additionalProperties",
  "patternProperties",
  "propertyNames",
  "dependentRequired",
  "minProperties",
  "maxProperties",
]);

/** Answers nothing where the body is no object, a name collides, or a constraint would change its meaning. */
export function flattenBody(body: Json, neighbours: Neighbour[], lookUp: LookUp): FlatBody | undefined {
  if (!describesObject(body, lookUp)) return undefined;
  const everyLevel = inPlaceClosure(body, lookUp);
  const names = new Set(everyLevel.flatMap((part) => [...propertyNamesOf(part), ...textsOf(part.required)]));
  const isOpen = everyLevel.some(
    (part) => part.additionalProperties || part.unevaluatedProperties || part.patternProperties,
  );
  const isClosed = everyLevel.some(
    (part) => part.additionalProperties === false || part.unevaluatedProperties === false,
  );
  // A bare `type: object` takes anything, and has no properties to put beside the parameters.
  if (names.size === 0 && !isOpen && !isClosed) return undefined;
  if (neighbours.some(({ argument }) => names.has(argument))) return undefined;
  if (!everyLevel.every((part) => toleratesNeighbours(part, neighbours, isOpen))) return undefined;

  const parts = conjunctsOf(body, lookUp);
  const properties = new Map([...names].map((name) => [name, declarationOf(name, parts)]));
  const rules = parts
    .flatMap((part) => ruleOf(part, names, isOpen) ?? [])
    .map((rule) => objectOf(amongNeighbours(rule, neighbours, [...names], lookUp)));
  return { properties, required: [...new Set(parts.flatMap((part) => textsOf(part.required)))], rules, isOpen };
}

export function describesObject(schema: Json | undefined, lookUp: LookUp): boolean {
  const parts = conjunctsOf(schema, lookUp);
  const types = parts.filter((part) => part.type).map((part) => textsOf(part.type).filter((type) => type !== "null"));
  if (types.length > 0) return types.every((allowed) => allowed.join() === "object");
  return parts.some((part) => {
    const branches = listOf(part.oneOf ?? part.anyOf).filter((branch) => objectOf(branch).type !== "null");
    const allObjects = branches.length > 0 && branches.every((branch) => describesObject(branch, lookUp));
    return allObjects || "properties" in part || "additionalProperties" in part;
  });
}

/** Every schema that judges the value itself, whether always or as a branch. */
export function inPlaceClosure(schema: Json | undefined, lookUp: LookUp): JsonObject[] {
  const found = new Set([schema].filter(isJsonObject));
  for (const part of found) {
    if (typeof part.$ref === "string") found.add(objectOf(lookUp(part.$ref)));
    for (const subschema of inPlaceSubschemasOf(part)) found.add(subschema);
  }
  return [...found];
}

/** A property that only branches declare takes anything here; the branches judge it. */
function declarationOf(name: string, parts: JsonObject[]): Json {
  const declarations = parts
    .map((part) => objectOf(part.properties))
    .filter((properties) => Object.hasOwn(properties, name))
    .map((properties) => properties[name] as Json)
    .filter((schema, index, all) => all.findIndex((other) => isDeepStrictEqual(other, schema)) === index);
  return declarations.length > 1 ? { allOf: declarations } : (declarations[0] ?? {});
}

/** What one part of the body asks beyond its properties, which move to the root. */
function ruleOf(part: JsonObject, bodyNames: Set<string>, isOpen: boolean): JsonObject | undefined {
  // What counts as evaluated depends on all of the part.
  if ("unevaluatedProperties" in part) return { allOf: [part] };
  const kept = Object.entries(part).filter(([key]) => ruleKeywords.has(key) || (isInPlace(key) && key !== "allOf"));
  const rule = Object.fromEntries(kept);
  const declared = propertyNamesOf(part);
  const isClosedAsRoot = part.additionalProperties === false && !isOpen && declared.length === bodyNames.size;
  if (isClosedAsRoot || takesAnyExtra(part)) delete rule.additionalProperties;
  else rule.properties = anyValueFor(declared);
  return Object.keys(rule).length > 0 ? rule : undefined;
}

function toleratesNeighbours(part: JsonObject, neighbours: Neighbour[], isOpen: boolean): boolean {
  if ("enum" in part || "const" in part) return false;
  const patterns = Object.keys(objectOf(part.patternProperties)).map((pattern) => new RegExp(pattern, "u"));
  if (neighbours.some(({ argument }) => patterns.some((pattern) => pattern.test(argument)))) return false;
  if (neighbours.every(({ required }) => required)) return true;
  // With optional parameters, the number of arguments says nothing about the number of properties.
  return !("maxProperties" in part) && Number(part.minProperties ?? 0) <= (isOpen ? 0 : 1);
}

/** Rewrites a schema of the body so that it overlooks the parameters. */
function amongNeighbours(schema: Json, neighbours: Neighbour[], bodyNames: string[], lookUp: LookUp): Json {
  if (!isJsonObject(schema) || neighbours.length === 0) return schema;
  const rewrite = (subschema: Json) => amongNeighbours(subschema, neighbours, bodyNames, lookUp);
  const { $ref: ref, ...siblings } = schema;
  if (typeof ref === "string") return rewrite(combine(lookUp(ref), siblings));

  const names = neighbours.map(({ argument }) => argument);
  const rule = mapSubschemas(schema, (subschema, keyword) => (isInPlace(keyword) ? rewrite(subschema) : subschema));
  if (!takesAnyExtra(rule) || "unevaluatedProperties" in rule) {
    rule.properties = { ...objectOf(rule.properties), ...anyValueFor(names) };
  }
  if (rule.propertyNames !== undefined) rule.propertyNames = { anyOf: [{ enum: names }, rule.propertyNames] };
  if ("maxProperties" in rule) rule.maxProperties = Number(rule.maxProperties) + names.length;

  const { minProperties, ...rest } = rule;
  if (Number(minProperties ?? 0) === 0) return rest;
  return neighbours.every(({ required }) => required)
    ? { ...rest, minProperties: Number(minProperties) + names.length }
    : objectOf(combine(anyGiven(bodyNames), rest));
}

export function anyGiven(names: string[]): JsonObject {
  return names.length > 0 ? { anyOf: names.map((name) => ({ required: [name] })) } : { not: {} };
}

function takesAnyExtra({ additionalProperties = true }: JsonObject): boolean {
  return additionalProperties === true || isDeepStrictEqual(additionalProperties, {});
}

function propertyNamesOf(schema: JsonObject): string[] {
  return Object.keys(objectOf(schema.properties));
}

function anyValueFor(names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, {}]));
}
