import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { kindOf, type JsonKind } from "./denylist";
import { eachItem, type FieldPath, type Step } from "./field-path";
import { asList, asObject, lookUp } from "./schema-refs";

export const jsonKinds = ["string", "number", "boolean", "array", "object", "null"] as const;

/** What a tool's schema says about one place in its arguments, across `$ref`s and alternatives. */
export class SchemaField {
  /** Every schema that has a say here. */
  readonly parts: JsonObject[];
  /** The kinds of value that it takes: all of them if it declares no type. */
  readonly kinds: JsonKind[];

  constructor(
    private readonly root: JsonObject,
    private readonly declarations: Json[] = [root],
  ) {
    const parts = new Set(declarations.filter(isJsonObject));
    for (const part of parts) {
      const branches = [part.allOf, part.anyOf, part.oneOf].flatMap(asList);
      for (const next of [lookUp(root, part.$ref), ...branches, part.then, part.else])
        if (isJsonObject(next)) parts.add(next);
    }
    this.parts = [...parts];
    const declared = new Set(this.parts.flatMap(declaredKinds));
    this.kinds = jsonKinds.filter((kind) => declared.size === 0 || declared.has(kind));
  }

  get names(): string[] {
    return [...new Set(this.parts.flatMap(({ properties }) => Object.keys(asObject(properties))))];
  }

  get isList(): boolean {
    return this.kinds.includes("array") && !this.kinds.includes("string");
  }

  /** What a rule on "every element" looks at: the items of a list, or else the value itself. */
  get element(): SchemaField {
    return (this.isList && this.child(eachItem)) || this;
  }

  /** The values that it is limited to, if it is. */
  get choices(): Json[] | undefined {
    const listed = this.parts.flatMap((part) => ("const" in part ? [part.const ?? null] : asList(part.enum)));
    const hasOpenAlternative = this.parts
      .flatMap(({ anyOf, oneOf }) => [...asList(anyOf), ...asList(oneOf)])
      .some(
        (branch) =>
          isJsonObject(branch) && branch.type && branch.type !== "null" && !branch.enum && !("const" in branch),
      );
    return listed.length > 0 && !hasOpenAlternative ? listed : undefined;
  }

  keyword(name: string): Json | undefined {
    return this.parts.find((part) => name in part)?.[name];
  }

  child(step: Step): SchemaField | undefined {
    if (step === eachItem) {
      const items = this.parts.flatMap((part) => [part.items ?? [], asList(part.prefixItems)].flat());
      return this.kinds.includes("array") ? new SchemaField(this.root, items) : undefined;
    }
    const found = this.parts.map(({ properties }) => asObject(properties)).filter((one) => Object.hasOwn(one, step));
    const declarations = found.map((properties) => properties[step] as Json);
    return declarations.length > 0 ? new SchemaField(this.root, declarations) : undefined;
  }

  at(path: FieldPath): SchemaField | undefined {
    return path.reduce<SchemaField | undefined>((field, step) => field?.child(step), this);
  }

  /** Why the schema refuses the first of these values that it does. It compiles a validator, so it is not for calls. */
  findRefused(values: Json[]): { value: Json; reason: string } | undefined {
    const { root, declarations } = this;
    if (declarations.length === 0) return undefined;
    const $id = "https://tool.invalid/schema";
    const field = declarations.length === 1 ? (declarations[0] as Json) : { anyOf: declarations };
    const check = compileArgumentCheck({
      $schema: root.$schema ?? "",
      $defs: { tool: { ...root, $id, $defs: { ...asObject(root.$defs), toolgate_field: field } } },
      properties: { value: { $ref: `${$id}#/$defs/toolgate_field` } },
    });
    for (const value of values) {
      try {
        check({ value });
      } catch (error) {
        if (!(error instanceof ToolgateError)) throw error;
        return { value, reason: error.message.replaceAll("`value`", "it").replace(/\.$/, "") };
      }
    }
    return undefined;
  }
}

function declaredKinds(part: JsonObject): JsonKind[] {
  if (part.type) return [part.type].flat().map((type) => (type === "integer" ? "number" : (type as JsonKind)));
  return ("const" in part ? [part.const ?? null] : asList(part.enum)).map(kindOf);
}
