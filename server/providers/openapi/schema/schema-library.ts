import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { listOf, objectOf, textOf, textsOf, Unimportable, type ApiDocument, type Warn } from "../api-document";
import { allowNull, convertKeywords } from "./convert-keywords";
import { applyDiscriminator, withoutParentChoice } from "./discriminator";
import { combine, conjunctsOf, inPlaceSubschemasOf, mapSubschemas } from "./subschemas";

interface Scope {
  warn: Warn;
  /** The named schema that is being converted. */
  ref?: string;
}

// Before 3.1, whatever stands beside a `$ref` is ignored. These few are plainly meant, and refuse nothing.
const keptBesideRef = new Set(["$ref", "description", "default", "deprecated", "nullable", "x-nullable"]);
const composition = new Set(["allOf", "anyOf", "oneOf"]);

/** A document's schemas as JSON Schema 2020-12. Each named one is converted once; `$ref`s stay. */
export class SchemaLibrary {
  private readonly converted = new Map<string, Json>();
  private readonly converting = new Set<string>();
  private readonly sources = new Map<string, Json | undefined>();

  constructor(
    private readonly document: ApiDocument,
    private readonly warn: Warn,
    /** Marks the properties that are not sent in this direction. The default is that of requests. */
    private readonly absentIf: "readOnly" | "writeOnly" = "readOnly",
  ) {}

  convert(source: Json | undefined, warn: Warn): Json {
    return this.convertSchema(source ?? {}, { warn }, []);
  }

  readonly lookUp = (ref: string): Json => {
    const known = this.converted.get(ref);
    if (known !== undefined) return known;
    if (this.converting.has(ref)) throw new Unimportable(`the schema ${ref} is defined as itself`);
    this.converting.add(ref);
    try {
      const source = this.document.require(ref);
      const own = isJsonObject(source) ? withoutParentChoice(source, ref, this.sourceOf) : source;
      const schema = this.convertSchema(own, { ref, warn: (problem) => this.warn(`In ${ref}, ${problem}.`) }, []);
      this.refuseEndlessChecks(objectOf(schema));
      this.converted.set(ref, schema);
      return schema;
    } finally {
      this.converting.delete(ref);
    }
  };

  private readonly sourceOf = (ref: string): Json | undefined => {
    if (!this.sources.has(ref)) this.sources.set(ref, this.document.find(ref));
    return this.sources.get(ref);
  };

  /** A cycle is fine through a property or an item. One that never steps into the value would hang a validator. */
  private refuseEndlessChecks(schema: JsonObject): void {
    if (typeof schema.$ref === "string") this.lookUp(schema.$ref);
    for (const subschema of inPlaceSubschemasOf(schema)) this.refuseEndlessChecks(subschema);
  }

  /** `absentAround` names the absent properties of the schemas that this one is composed with. */
  private convertSchema(given: Json, scope: Scope, absentAround: string[]): Json {
    if (typeof given === "boolean") return given;
    if (given === null) return {};
    if (!isJsonObject(given)) throw new Unimportable(`${stringifyJson(given)} stands where a schema should`);

    const source = applyDiscriminator(this.withoutIgnoredSiblings(given), this.sourceOf);
    const absent = [...absentAround, ...this.absentNames(source)];
    const own = withoutProperties(convertKeywords(source, scope.warn), absent);
    let schema: Json = mapSubschemas(own, (subschema, keyword) =>
      this.convertSchema(subschema, scope, composition.has(keyword) ? absent : []),
    );

    const ref = this.referenceOf(source, scope);
    if (ref !== undefined && this.asksFor(ref, absent)) {
      schema = combine(this.convertSchema(this.document.require(ref), { ...scope, ref }, absent), schema);
    } else if (ref !== undefined) {
      schema = { $ref: ref, ...schema };
    } else if (Array.isArray(schema.allOf) && schema.allOf.length === 1) {
      const { allOf, ...siblings }: JsonObject = schema;
      schema = combine(listOf(allOf)[0] ?? {}, siblings);
    }
    return isJsonObject(schema) && (source.nullable ?? source["x-nullable"]) === true ? allowNull(schema) : schema;
  }

  private withoutIgnoredSiblings(source: JsonObject): JsonObject {
    if (this.document.version === "3.1" || typeof source.$ref !== "string") return source;
    return Object.fromEntries(Object.entries(source).filter(([keyword]) => keptBesideRef.has(keyword)));
  }

  private referenceOf(source: JsonObject, scope: Scope): string | undefined {
    if (typeof source.$ref === "string") return source.$ref;
    const dynamicRef = source.$recursiveRef ?? source.$dynamicRef;
    if (dynamicRef === undefined) return undefined;
    const anchor = textOf(objectOf(this.sourceOf(scope.ref ?? "")).$dynamicAnchor) ?? "";
    if (scope.ref && (dynamicRef === "#" || dynamicRef === `#${anchor}`)) return scope.ref;
    throw new Unimportable(`the dynamic reference ${stringifyJson(dynamicRef)} is not to the schema that holds it`);
  }

  private absentNames(source: Json): string[] {
    return conjunctsOf(source, this.sourceOf).flatMap((part) =>
      Object.entries(objectOf(part.properties))
        .filter(([, property]) => conjunctsOf(property, this.sourceOf).some((one) => one[this.absentIf] === true))
        .map(([name]) => name),
    );
  }

  /** Whether a named schema asks for a property that only its surroundings mark as absent. It then needs a copy. */
  private asksFor(ref: string, absent: string[]): boolean {
    if (absent.length === 0) return false;
    const target = this.document.require(ref);
    const own = this.absentNames(target);
    return conjunctsOf(target, this.sourceOf)
      .flatMap((part) => [...textsOf(part.required), ...Object.keys(objectOf(part.properties))])
      .some((name) => absent.includes(name) && !own.includes(name));
  }
}

function withoutProperties(schema: JsonObject, names: string[]): JsonObject {
  const { required: _required, ...kept } = schema;
  const required = textsOf(schema.required).filter((name) => !names.includes(name));
  if (required.length > 0) kept.required = required;
  if (names.length > 0 && isJsonObject(schema.properties)) {
    kept.properties = Object.fromEntries(Object.entries(schema.properties).filter(([name]) => !names.includes(name)));
  }
  return kept;
}
