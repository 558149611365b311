import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { compareNumbers, equalityKey, isJsonNumber } from "@/server/platform/json-schema/decimals";
import { shorten } from "@/server/platform/text";
import { characterCount, demands } from "./constraints";
import { kindOf, type JsonKind } from "./denylist";
import { boundsOf, configuredValue, listedValues, type PolicyRule } from "./parameter-policy";
import type { SchemaField } from "./schema-field";
import { asList, inlineRef } from "./schema-refs";
import { addsAddresses } from "./value-writers";

/** A field's schema with one of its own policies written in. `neighbors` are all the policies on that field. */
export function reflectRule(
  root: JsonObject,
  schema: JsonObject,
  field: SchemaField,
  rule: PolicyRule,
  neighbors: PolicyRule[],
): JsonObject {
  const value = configuredValue(rule);
  const appends = neighbors.filter(({ type }) => type === "forced_append");
  const onElements = (kinds: JsonKind[], keywords: JsonObject) =>
    restrictElements(root, schema, field, kinds, keywords);
  const noted = (edited: JsonObject, demand: string) => withNote(edited, `It ${demand}.`);

  // These judge the text with its addition, which no keyword can say of the text as sent.
  const extendsText = !field.isList && appends.some((append) => !addsAddresses(append));
  if (extendsText && (rule.type === "allowlist" || rule.type === "pattern"))
    return withNote(schema, `With what is added, it ${demands[rule.type](rule)}.`);

  switch (rule.type) {
    case "forced_value":
      return schema;
    case "default_value":
      return { ...schema, default: value };
    case "forced_append": {
      const kinds: JsonKind[] = typeof value === "string" ? ["string", "array", "null"] : ["array", "null"];
      return withNote(narrow(schema, field, kinds), `${shorten(stringifyJson(value), 500)} is always added to it.`);
    }
    case "required_override": {
      if (appends.length > 0) return schema;
      const sizes = { string: "minLength", array: "minItems", object: "minProperties" };
      const keywords = Object.entries(sizes).filter(([kind]) => field.kinds.includes(kind as JsonKind));
      const filled = narrow(schema, field, ["string", "number", "boolean", "array", "object"]);
      return noted(restrict(filled, Object.fromEntries(keywords.map(([, name]) => [name, 1]))), "must not be blank");
    }
    case "allowlist": {
      const values = listedValues(rule);
      if (values.length > 0) return onElements(values.map(kindOf), { enum: values });
      return noted(onElements([...field.element.kinds], { not: {} }), demands.allowlist(rule));
    }
    case "denylist": {
      const values = listedValues(rule);
      return noted(onElements(values.map(kindOf), { not: { enum: values } }), demands.denylist(rule));
    }
    case "domain_allowlist":
      return noted(onElements(["string"], {}), demands.domain_allowlist(rule));
    case "pattern":
      return onElements(["string"], { pattern: value });
    case "range": {
      const { min, max } = boundsOf(rule);
      const bounds = { ...(min !== undefined && { minimum: min }), ...(max !== undefined && { maximum: max }) };
      return restrict(narrow(schema, field, ["number"]), bounds);
    }
    case "max_length":
      return restrict(narrow(schema, field, ["string"]), { maxLength: roomLeft(value, appends.map(addedCharacters)) });
    case "max_items": {
      const added = appends.map((append) => [configuredValue(append)].flat().length);
      return restrict(narrow(schema, field, ["array"]), { maxItems: roomLeft(value, added) });
    }
  }
}

/** Limits hold for the final value, so what is always added comes off them. */
const roomLeft = (limit: Json, added: number[]) =>
  Math.max(
    0,
    added.reduce((room, size) => room - size, limit as number),
  );

function addedCharacters(append: PolicyRule): number {
  const value = configuredValue(append);
  return typeof value === "string" ? characterCount(value) + (addsAddresses(append) ? ", ".length : 0) : 0;
}

function withNote(schema: JsonObject, note: string): JsonObject {
  const { description } = schema;
  return { ...schema, description: typeof description === "string" && description ? `${description}\n${note}` : note };
}

/** Leaves the field only these kinds of value. */
export function narrow(schema: JsonObject, field: SchemaField, kinds: JsonKind[]): JsonObject {
  const { nullable: _nullable, ...rest } = schema;
  const types = (schema.type ? [schema.type].flat() : field.kinds).filter((type) =>
    kinds.includes(type === "integer" ? "number" : (type as JsonKind)),
  );
  if (types.length === 0) return restrict(schema, { not: {} });
  return { ...rest, type: types.length === 1 ? (types[0] as Json) : types };
}

function restrictElements(
  root: JsonObject,
  schema: JsonObject,
  field: SchemaField,
  kinds: JsonKind[],
  keywords: JsonObject,
): JsonObject {
  if (!field.kinds.includes("array")) return restrict(narrow(schema, field, kinds), keywords);
  const element = { type: [...new Set(kinds)], ...keywords };
  if (field.kinds.some((kind) => kind !== "array" && kinds.includes(kind)))
    return restrict(schema, { anyOf: [element, { type: "array", items: element }] });
  const list = narrow(schema, field, ["array"]);
  if (!isJsonObject(list.items) || list.prefixItems) return restrict(list, { items: element });
  return { ...list, items: restrict(narrow(inlineRef(root, list.items), field.element, kinds), keywords) };
}

/** Adds keywords to a schema, which keeps asking all that it did. */
export function restrict(schema: JsonObject, keywords: JsonObject): JsonObject {
  const result = { ...schema };
  for (const [name, value] of Object.entries(keywords)) {
    const present = result[name];
    if (present === undefined && !(name === "items" && result.prefixItems)) {
      result[name] = value;
    } else if (isJsonNumber(present) && isJsonNumber(value)) {
      result[name] = compareNumbers(value, present) > 0 === name.startsWith("min") ? value : present;
    } else if (name === "enum") {
      const keys = new Set(asList(value).map(equalityKey));
      const shared = asList(present).filter((choice) => keys.has(equalityKey(choice)));
      // Many validators refuse an empty enum.
      Object.assign(result, shared.length > 0 ? { enum: shared } : { not: {} });
    } else {
      result.allOf = [...asList(result.allOf), { [name]: value }];
    }
  }
  return result;
}
