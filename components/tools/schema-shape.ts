import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";

const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const typesIn = (type: Json | undefined) =>
  [type].flat().filter((one): one is string => typeof one === "string" && one !== "null");

/** A `$ref` is a URL's fragment around a JSON pointer. Unlike `decodeURIComponent`, this takes a stray `%`. */
function unescapeStep(step: string): string {
  const decoded = new URLSearchParams(`=${step.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  return decoded.replaceAll("~1", "/").replaceAll("~0", "~");
}

export interface Property {
  name: string;
  isRequired: boolean;
  shape: SchemaShape;
}

/** One level of a JSON Schema as a person reads it, across `$ref`, `allOf` and "this or null". */
export class SchemaShape {
  private readonly parts = new Set<JsonObject>();
  private isNullable = false;
  /** Of `oneOf` or `anyOf`. */
  private branches: Json[] = [];

  constructor(
    private readonly root: JsonObject,
    schema: Json | undefined = root,
  ) {
    this.collect(schema);
  }

  private collect(schema: Json | undefined): void {
    if (!isJsonObject(schema) || this.parts.has(schema)) return;
    this.parts.add(schema);
    if (typeof schema.$ref === "string" && /^#(\/|$)/.test(schema.$ref)) {
      const steps = schema.$ref.split("/").slice(1);
      this.collect(
        steps.reduce<Json | undefined>((at, step) => (at as JsonObject | undefined)?.[unescapeStep(step)], this.root),
      );
    }
    for (const part of listOf(schema.allOf)) this.collect(part);
    const all = listOf(schema.oneOf ?? schema.anyOf);
    const branches = all.filter((branch) => objectOf(branch).type !== "null");
    this.isNullable ||= branches.length < all.length;
    if (branches.length === 1) this.collect(branches[0]);
    else this.branches.push(...branches);
  }

  keyword(name: string): Json | undefined {
    return [...this.parts].find((part) => name in part)?.[name];
  }

  get description(): string {
    const text = this.keyword("description") ?? this.keyword("title");
    return typeof text === "string" ? text : "";
  }

  /** Without `null`. Empty if it may be anything. */
  get types(): string[] {
    const own = typesIn(this.keyword("type"));
    if (own.length > 0) return own;
    const ofBranches = this.alternatives.map((branch) => typesIn(branch.keyword("type")));
    return ofBranches.every((types) => types.length > 0) ? [...new Set(ofBranches.flat())] : [];
  }

  get choices(): Json[] {
    const constant = this.keyword("const");
    return constant === undefined ? listOf(this.keyword("enum")) : [constant];
  }

  get alternatives(): SchemaShape[] {
    return this.branches.map((branch) => new SchemaShape(this.root, branch));
  }

  get items(): SchemaShape | undefined {
    const items = this.keyword("items");
    return isJsonObject(items) ? new SchemaShape(this.root, items) : undefined;
  }

  /** The required ones first. */
  get properties(): Property[] {
    const parts = [...this.parts];
    const required = new Set(parts.flatMap((part) => listOf(part.required)));
    const declared = new Map<string, Json[]>();
    for (const [name, schema] of parts.flatMap((part) => Object.entries(objectOf(part.properties))))
      declared.set(name, [...(declared.get(name) ?? []), schema]);
    return [...declared]
      .filter(([, schemas]) => !schemas.includes(false))
      .map(([name, allOf]) => ({ name, isRequired: required.has(name), shape: new SchemaShape(this.root, { allOf }) }))
      .sort((a, b) => Number(b.isRequired) - Number(a.isRequired));
  }

  /** "list of string", "integer or null". */
  describeType(t: Translate): string {
    const either = (words: string[]) => words.reduce((one, other) => t("{one} or {other}", { one, other }));
    const itemTypes = this.items?.types ?? [];
    const list = itemTypes.length > 0 ? t("list of {type}", { type: either(itemTypes) }) : t("list|type");
    const words = this.types.map((type) => (type === "array" ? list : type));
    const takesNull = this.isNullable || listOf(this.keyword("type")).includes("null");
    return words.length === 0 ? t("any|type") : either([...words, ...(takesNull ? ["null"] : [])]);
  }

  /** Its constraints, each as a label and a value. */
  get limits(): [Message, string][] {
    return Object.entries(limitLabels).flatMap(([name, label]) => {
      const value = this.keyword(name);
      if (value === undefined) return [];
      return [[label, typeof value === "string" && value && name !== "default" ? value : stringifyJson(value)]];
    });
  }
}

const limitLabels = {
  default: msg("Default|value"),
  format: msg("Format|schema"),
  pattern: msg("Matches|schema"),
  minimum: msg("At least|schema"),
  exclusiveMinimum: msg("Over|schema"),
  maximum: msg("At most|schema"),
  exclusiveMaximum: msg("Under|schema"),
  multipleOf: msg("Multiple of"),
  minLength: msg("Shortest|schema"),
  maxLength: msg("Longest|schema"),
  minItems: msg("Fewest items"),
  maxItems: msg("Most items"),
  contentEncoding: msg("Encoding"),
};
