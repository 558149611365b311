import { messageOf } from "@/server/platform/errors";
import { isJsonObject, parseJson, type Json, type JsonObject } from "@/server/platform/json";
import { Failure } from "../failure";
import { readText } from "../read-source";

/** As much of JSON Schema as it takes to read a value from a command line. */
export interface Schema {
  type?: string | string[];
  description?: string;
  default?: Json;
  const?: Json;
  enum?: Json[];
  minimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
}

const maxSchemaDepth = 8;

/** A schema, its alternatives and what it refers to in `root`. */
export function formsOf(schema: Schema | undefined, root?: Schema, depth = 0): Schema[] {
  if (!schema || depth > maxSchemaDepth) return [];
  const target = schema.$ref
    ?.split("/")
    .slice(1)
    .reduce<unknown>((parent, key) => (isJsonObject(parent) ? parent[key] : undefined), root) as Schema | undefined;
  const inner = [target, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [schema, ...inner.flatMap((form) => formsOf(form, root, depth + 1))];
}

export const choicesOf = (forms: Schema[]) => forms.flatMap((form) => form.enum ?? form.const ?? []);

function typeOfValue(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (isJsonObject(value)) return "object";
  return typeof value === "object" ? "number" : typeof value;
}

/** An integer counts as a number. Empty if the schema takes anything. */
export function typesOf(forms: Schema[]): Set<string> {
  const types = [...forms.flatMap(({ type }) => type ?? []), ...choicesOf(forms).map(typeOfValue)];
  return new Set(types.map((type) => (type === "integer" ? "number" : type)));
}

export function asJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Text stays text where the schema takes it, so `007` keeps its zeros. What fits no type is left for the gateway to name. */
export function valueOf(text: string, forms: Schema[]): Json {
  const types = typesOf(forms);
  if (types.has("string")) return text;
  const word = text.trim().toLowerCase();
  const isAnswer = types.has("boolean") && (word === "true" || word === "false");
  // JSON has no `+5` or `.5`. A leading zero stays refused, since `0755` may mean octal.
  const number = text
    .trim()
    .replace(/^\+(?=[\d.])/, "")
    .replace(/(?<=^-?)\./, "0.");
  const value = asJson(isAnswer ? word : types.has("number") ? number : text);
  return value !== undefined && (types.size === 0 || types.has(typeOfValue(value))) ? value : text;
}

/** JSON itself, `@file`, or `-` for stdin. */
export async function readJson(label: string, given: string): Promise<Json> {
  const text = given === "-" || given.startsWith("@") ? await readText(given.replace(/^@/, "")) : given;
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // The parser may quote the text, which may hold a secret.
    const cause = messageOf(error).replace(/, (\.\.\.)?".*/s, "");
    throw new Failure("INVALID_ARGUMENTS", `${label} is no valid JSON (${cause}). Give JSON, @file, or - for stdin.`);
  }
}

export async function readJsonObject(label: string, given: string): Promise<JsonObject> {
  const value = await readJson(label, given);
  if (!isJsonObject(value)) throw new Failure("INVALID_ARGUMENTS", `${label} must be a JSON object.`);
  return value;
}
