import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { equalityKey } from "@/server/platform/json-schema/decimals";
import { placeRule } from "./enforce";
import { eachItem, entersList, writePath, type Step } from "./field-path";
import type { PlacedRule } from "./field-values";
import { configuredValue, writesValue, type PolicyRule } from "./parameter-policy";
import { narrow, reflectRule, restrict } from "./reflect-constraints";
import { SchemaField } from "./schema-field";
import { asList, asObject, inlineRef, rebindRefs } from "./schema-refs";

// Throughout, a rule's `path` is what is left of it below the schema at hand.

/** A tool's schema as a caller under these policies should see it. The tool's own is never changed. */
export function reflectSchema(root: JsonObject, policies: readonly PolicyRule[]): JsonObject {
  if (policies.length === 0) return root;
  const rules = policies.map(placeRule);
  return rebindRefs(reflect(root, relax(root, root, rules), new SchemaField(root), rules), root);
}

/** The same schema, which states these values of its arguments as their defaults and no longer demands them. */
export function withDefaults(root: JsonObject, values: ReadonlyMap<string, Json>): JsonObject {
  const rules = [...values].map(([name, value]) =>
    placeRule({ field: writePath([name]), type: "default_value", value: { value } }),
  );
  const schema = asObject(relax(root, root, rules));
  const properties = { ...asObject(schema.properties) };
  for (const [name, value] of values)
    if (Object.hasOwn(properties, name)) properties[name] = { ...asObject(properties[name]), default: value };
  return rebindRefs({ ...schema, ...(schema.properties && { properties }) }, root);
}

function below(rules: PlacedRule[], step: Step): PlacedRule[] {
  return rules.filter(({ path }) => path[0] === step).map((rule) => ({ ...rule, path: rule.path.slice(1) }));
}

const findForced = (rules: PlacedRule[]) =>
  rules.findLast(({ type, path }) => type === "forced_value" && path.length === 0);
const isSupplied = (rules: PlacedRule[]) => rules.some(({ type, path }) => writesValue(type) && !entersList(path));

/** Adds what the policies ask. */
function reflect(root: JsonObject, original: Json | undefined, field: SchemaField, rules: PlacedRule[]): JsonObject {
  const own = rules.filter(({ path }) => path.length === 0);
  let schema = own.reduce((edited, rule) => reflectRule(root, edited, field, rule, own), inlineRef(root, original));

  const [itemRules, itemField] = [below(rules, eachItem), field.child(eachItem)];
  if (itemRules.length > 0 && itemField) {
    schema = narrow(schema, field, ["array"]);
    schema =
      isJsonObject(schema.items) && !schema.prefixItems
        ? { ...schema, items: reflect(root, schema.items, itemField, itemRules) }
        : restrict(schema, { items: reflect(root, {}, itemField, itemRules) });
  }
  const guardsProperties = rules.some(({ path }) => typeof path[0] === "string");
  return guardsProperties ? reflectProperties(root, narrow(schema, field, ["object"]), field, rules) : schema;
}

function reflectProperties(root: JsonObject, schema: JsonObject, field: SchemaField, rules: PlacedRule[]): JsonObject {
  const declared = asObject(schema.properties);
  const required = new Set(asList(schema.required));
  const properties = field.names.flatMap((name): [string, Json][] => {
    const [childRules, child] = [below(rules, name), field.child(name)];
    const original = Object.hasOwn(declared, name) ? (declared[name] as Json) : {};
    if (childRules.length === 0 || !child) return [[name, original]];
    if (findForced(childRules)) return [];
    const reflected = reflect(root, original, child, childRules);
    if (mustBeSent(childRules, new SchemaField(root, [reflected]))) required.add(name);
    return [[name, reflected]];
  });
  const { patternProperties: _patterns, required: _required, ...rest } = schema;
  return {
    ...rest,
    properties: Object.fromEntries(properties),
    ...(required.size > 0 && { required: [...required] }),
    additionalProperties: false,
  };
}

function mustBeSent(rules: PlacedRule[], reflected: SchemaField): boolean {
  if (isSupplied(rules.filter(({ path }) => path.length === 0))) return false;
  // A value inside it brings the object into being, and then the rest of what it requires is missed.
  if (isSupplied(rules)) return reflected.parts.some(({ required }) => asList(required).length > 0);
  return rules.some(({ type, path }) => type === "required_override" && !entersList(path));
}

/** Takes out, in every alternative, what the policies supply. */
function relax(root: JsonObject, original: Json, rules: PlacedRule[], refsFollowed: Json[] = []): Json {
  if (!isJsonObject(original) || !rules.some(({ type, path }) => writesValue(type) && path.length > 0)) return original;
  if (original.$ref && refsFollowed.includes(original.$ref)) return original;
  const schema = inlineRef(root, original);
  const inPlace = (branch: Json) => relax(root, branch, rules, [...refsFollowed, original.$ref ?? null]);

  for (const keyword of ["then", "else"]) if (schema[keyword]) schema[keyword] = inPlace(schema[keyword]);
  if (schema.allOf) schema.allOf = asList(schema.allOf).map(inPlace);
  for (const keyword of ["anyOf", "oneOf"].filter((name) => name in schema)) {
    const possible = asList(schema[keyword]).filter((branch) => !refusesForced(new SchemaField(root, [branch]), rules));
    schema[keyword] = possible.length > 0 ? possible.map(inPlace) : [false];
  }
  if (schema.items) schema.items = relax(root, schema.items, below(rules, eachItem));
  if (schema.required)
    schema.required = asList(schema.required).filter((name) => !isSupplied(below(rules, name as string)));
  if (schema.properties) {
    const kept = Object.entries(asObject(schema.properties)).filter(([name]) => !findForced(below(rules, name)));
    schema.properties = Object.fromEntries(kept.map(([name, child]) => [name, relax(root, child, below(rules, name))]));
  }
  return schema;
}

/** Whether a forced value rules this alternative out, as it does when it fixes a discriminator. */
function refusesForced(branch: SchemaField, rules: PlacedRule[]): boolean {
  return branch.names.some((name) => {
    const [forced, choices] = [findForced(below(rules, name)), branch.child(name)?.choices];
    return forced && choices && !choices.map(equalityKey).includes(equalityKey(configuredValue(forced)));
  });
}
