import { ToolgateError } from "@/server/platform/errors";
import type { Issue } from "@/server/platform/invalid-arguments";
import type { Json, JsonObject } from "@/server/platform/json";
import type { Place } from "@/server/platform/result-path";
import type { CatalogTool } from "../../catalog/catalog";
import { eachItem } from "../../policies/field-path";
import { SchemaField } from "../../policies/schema-field";
import { asList } from "../../policies/schema-refs";
import { withArticle } from "../inputs";
import type { DeclaredInput, InputType } from "../workflow";
import { isReference, mapWired, parseText, soleReference, writeReference, type Part } from "./references";

// The tool's own validator is given the arguments with a sample in place of each reference. Only what no run's values
// could mend is a fault.

const samples: Record<InputType, Json> = { string: "x", number: 1, integer: 1, boolean: true, object: {}, array: [] };
const wrongType = /^must be (string|number|integer|boolean|object|array|null)(,|$)/;
const branching = ["anyOf", "oneOf", "if", "not", "contains", "dependentSchemas", "dependencies"];

function declaredAs(parts: Part[], declared: readonly DeclaredInput[]): DeclaredInput | undefined {
  const sole = soleReference(parts);
  return sole && !sole.step && sole.path.length === 1 ? declared.find(({ name }) => name === sole.path[0]) : undefined;
}

const typeOf = (parts: Part[], declared: readonly DeclaredInput[]) =>
  soleReference(parts) ? declaredAs(parts, declared)?.type : "string";

/** For arguments whose references are well formed. */
export function withSamples(args: JsonObject, declared: readonly DeclaredInput[]): JsonObject {
  return mapWired(args, (text) => {
    const parts = parseText(text);
    return parts.some(isReference) ? samples[typeOf(parts, declared) ?? "string"] : (parts[0] as string);
  }) as JsonObject;
}

const childOf = (field: SchemaField | undefined, key: string | number) =>
  field?.child(String(key)) ?? (/^\d+$/.test(String(key)) ? field?.child(eachItem) : undefined);

/** The outermost place around this one where the schema chooses between alternatives, which a value can decide. */
function branchingPlace(root: SchemaField, place: Place): Place | undefined {
  let field: SchemaField | undefined = root;
  for (let depth = 0; field && depth <= place.length; field = childOf(field, place[depth++] ?? ""))
    if (field.parts.some((part) => branching.some((keyword) => keyword in part))) return place.slice(0, depth);
  return undefined;
}

function isRequiredIn(root: SchemaField, place: Place): boolean {
  const parent = place.slice(0, -1).reduce(childOf, root);
  return parent?.parts.some(({ required }) => asList(required).includes(place.at(-1) as string)) ?? false;
}

const isWithin = (outer: string, inner: string) => outer === "" || inner === outer || inner.startsWith(`${outer}.`);

function faultsOf(tool: CatalogTool, args: JsonObject): Issue[] {
  try {
    tool.checkArguments(tool.service.link.upstream.tidy?.(tool, args) ?? args);
    return [];
  } catch (error) {
    if (!(error instanceof ToolgateError) || !error.details.issues) throw error;
    return error.details.issues as Issue[];
  }
}

interface CheckedStep {
  tool: CatalogTool;
  /** With the author's defaults and policies written in. */
  shownSchema: JsonObject;
  sampled: JsonObject;
  wired: { place: Place; parts: Part[] }[];
  declared: readonly DeclaredInput[];
}

export function checkArguments({ tool, shownSchema, sampled, wired, declared }: CheckedStep): Issue[] {
  const [own, shown] = [new SchemaField(tool.inputSchema), new SchemaField(shownSchema)];
  const open = wired.map(({ place, parts }) => ({
    ...{ place, parts, path: place.join(".") },
    undecided: branchingPlace(own, place)?.join("."),
  }));
  const isUndecided = (path: string) =>
    open.some(({ undecided }) => undecided !== undefined && isWithin(undecided, path));

  const issues = faultsOf(tool, sampled).flatMap((issue): Issue[] => {
    const { path, message } = issue;
    if (isUndecided(path)) return [];
    const here = open.find((one) => one.path === path);
    if (here && message.startsWith("is not a known argument")) return [issue];
    const type = here && typeOf(here.parts, declared);
    if (type && wrongType.test(message)) {
      const sole = soleReference(here.parts);
      const cause = sole ? `\`${writeReference(sole)}\` is ${withArticle(type)}` : "a reference inside text gives text";
      return [{ path, message: `${message}, but ${cause}` }];
    }
    if (open.some((one) => isWithin(one.path, path) || isWithin(path, one.path))) return [];
    const place = path.split(".");
    const isSupplied = message === "is required" && isRequiredIn(own, place) && !isRequiredIn(shown, place);
    return isSupplied ? [] : [issue];
  });

  for (const { place, parts, path } of open) {
    const input = declaredAs(parts, declared);
    if (input && !input.required && input.default === undefined && !isUndecided(path) && isRequiredIn(shown, place))
      issues.push({ path, message: `is required, but the input \`${input.name}\` is optional and has no default` });
  }
  return issues;
}
