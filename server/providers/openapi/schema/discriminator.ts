import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { listOf, objectOf, pointerKeys } from "../api-document";
import { conjunctsOf } from "./subschemas";

type LookUp = (ref: string) => Json | undefined;

/** Writes a discriminator's values into its branches. Without them, a value that fits two branches fails `oneOf`. */
export function applyDiscriminator(schema: JsonObject, lookUp: LookUp): JsonObject {
  const { propertyName, mapping } = objectOf(schema.discriminator);
  const keyword = "oneOf" in schema ? "oneOf" : "anyOf";
  if (typeof propertyName !== "string" || !Array.isArray(schema[keyword])) return schema;

  const branches = schema[keyword].map((branch) => {
    const ref = objectOf(branch).$ref;
    if (typeof ref !== "string") return branch;
    const declarations = conjunctsOf(branch, lookUp).flatMap((part) =>
      conjunctsOf(objectOf(part.properties)[propertyName], lookUp),
    );
    const name = pointerKeys(ref).at(-1) ?? ref;
    const mapped = Object.entries(objectOf(mapping)).filter(([, target]) => target === ref || target === name);
    const choices = declarations.flatMap((part) => listOf(part.const ?? part.enum));
    // A branch that names its own values knows better than the rule that they default to the schema's name.
    const speaksForItself =
      choices.length === 1 || (mapped.length === 0 && choices.length > 0 && !choices.includes(name));
    if (speaksForItself || (mapped.length === 0 && declarations.length === 0)) return branch;
    const values = mapped.length > 0 ? mapped.map(([value]) => value) : [name];
    return { allOf: [branch], properties: { [propertyName]: { enum: values } } };
  });
  return { ...schema, [keyword]: branches };
}

/** A child that extends the parent which lists it would be checked without end. It inherits all but that list. */
export function withoutParentChoice(child: JsonObject, childRef: string, lookUp: LookUp): JsonObject {
  if (!Array.isArray(child.allOf)) return child;
  const allOf = child.allOf.map((member) => {
    const ref = objectOf(member).$ref;
    const parent = typeof ref === "string" ? lookUp(ref) : undefined;
    if (!isJsonObject(parent)) return member;
    const { oneOf, anyOf, ...shared } = parent;
    return listOf(oneOf ?? anyOf).some((branch) => objectOf(branch).$ref === childRef) ? shared : member;
  });
  return { ...child, allOf };
}
