import type { Json, JsonObject } from "@/server/platform/json";
import { bundleSchema } from "./bundle-schema";
import { anyGiven, flattenBody, type FlatBody, type Neighbour } from "./flatten-body";

type LookUp = (ref: string) => Json;

interface Argument extends Neighbour {
  schema: Json;
}

interface Body {
  schema: Json;
  required: boolean;
}

interface Parameter extends Body {
  name: string;
  place: string;
}

export interface ArgumentLayout<P> {
  inputSchema: JsonObject;
  parameters: (P & { argument: string })[];
  /** Whether the body's properties stand beside the parameters, and not under `body`. */
  isBodyFlat: boolean;
}

/** Names an operation's arguments and gives the schema of them all. */
export function layOutArguments<P extends Parameter>(
  declared: P[],
  body: Body | undefined,
  lookUp: LookUp,
): ArgumentLayout<P> {
  const beside = nameArguments(declared, []);
  const flat = body && flattenBody(body.schema, beside, lookUp);
  if (flat && !declared.some(({ name }) => flat.properties.has(name))) {
    const schema = flatSchema(beside, flat, body.required);
    return { inputSchema: bundleSchema(schema, lookUp), parameters: beside, isBodyFlat: true };
  }
  const parameters = body ? nameArguments(declared, ["body"]) : beside;
  const schema = objectSchema(body ? [...parameters, { ...body, argument: "body" }] : parameters, false);
  return { inputSchema: bundleSchema(schema, lookUp), parameters, isBodyFlat: false };
}

function nameArguments<P extends Parameter>(parameters: P[], reserved: string[]): (P & { argument: string })[] {
  const names = [...reserved, ...parameters.map(({ name }) => name)];
  const taken = new Set(names);
  return parameters.map((parameter) => {
    let argument = parameter.name;
    if (names.indexOf(argument) !== names.lastIndexOf(argument)) {
      while (taken.has(argument)) argument += `_${parameter.place}`;
      taken.add(argument);
    }
    return { ...parameter, argument };
  });
}

function objectSchema(all: Argument[], isOpen: boolean): JsonObject {
  const required = all.filter((each) => each.required).map(({ argument }) => argument);
  return {
    type: "object",
    properties: Object.fromEntries(all.map(({ argument, schema }) => [argument, schema])),
    ...(required.length > 0 && { required }),
    additionalProperties: isOpen,
  };
}

function flatSchema(parameters: Argument[], body: FlatBody, isRequired: boolean): JsonObject {
  const properties = [...body.properties].map(([argument, schema]) => ({
    argument,
    schema,
    required: isRequired && body.required.includes(argument),
  }));
  const root = objectSchema([...parameters, ...properties], body.isOpen);
  const rules = isRequired ? body.rules : rulesOnceGiven(parameters, body);
  const [rule, ...moreRules] = rules;
  if (!rule) return root;
  if (moreRules.length > 0) return { ...root, allOf: rules };
  // A rule's `properties` only say which names its `additionalProperties` passes over.
  const { properties: passedOver, ...keywords } = rule;
  const isSameNames = !passedOver || Object.keys(passedOver).length === parameters.length + properties.length;
  return isSameNames ? { ...root, ...keywords } : { ...root, allOf: rules };
}

/** An optional body may be left out whole. Its constraints hold once any of it is given. */
function rulesOnceGiven(parameters: Argument[], { properties, required, rules, isOpen }: FlatBody): JsonObject[] {
  const names = [...properties.keys()];
  const all = required.length > 0 ? [{ required }, ...rules] : rules;
  if (all.length === 0) return [];
  if (rules.length === 0 && !isOpen) {
    const dependencies = names.map((name) => [name, required.filter((other) => other !== name)] as const);
    const needed = dependencies.filter(([, others]) => others.length > 0);
    return needed.length > 0 ? [{ dependentRequired: Object.fromEntries(needed) }] : [];
  }
  const then = all.length === 1 ? (all[0] as JsonObject) : { allOf: all };
  if (!isOpen) return [{ if: anyGiven(names), then }];
  const parameterNames = parameters.map(({ argument }) => argument);
  return [{ if: { not: { propertyNames: parameterNames.length > 0 && { enum: parameterNames } } }, then }];
}
