import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { pointerKeys } from "../api-document";
import { combine, mapSubschemas, subschemasOf } from "./subschemas";

// Repeating a schema this short costs little more than pointing at it, and reads better.
const shortSchemaCharacters = 120;
// A long chain of references, all written in place, would pass the limit on JSON nesting.
const maxInlineDepth = 16;

/** Makes a schema self-contained: what it uses once is written in place, and the rest goes under `$defs`. */
export function bundleSchema(root: JsonObject, lookUp: (ref: string) => Json): JsonObject {
  const uses = new Map<string, number>();
  const countUses = (schema: Json) => refsIn(schema).forEach((ref) => uses.set(ref, (uses.get(ref) ?? 0) + 1));
  countUses(root);
  // Iterating a map also visits the keys that are added meanwhile.
  for (const ref of uses.keys()) countUses(lookUp(ref));

  const definitionNames = new Map<string, string>();
  const takenNames = new Set<string>();
  const nameOf = (ref: string): string => {
    const name = definitionNames.get(ref) ?? freeName(ref, takenNames);
    definitionNames.set(ref, name);
    takenNames.add(name);
    return name;
  };

  const write = (schema: Json, depth: number): Json => {
    if (!isJsonObject(schema)) return schema;
    const written = mapSubschemas(schema, (subschema) => write(subschema, depth + 1));
    const { $ref: ref, ...siblings } = written;
    if (typeof ref !== "string") return written;
    const target = lookUp(ref);
    return depth < maxInlineDepth && (uses.get(ref) === 1 || isShort(target))
      ? combine(write(target, depth + 1), siblings)
      : { $ref: `#/$defs/${nameOf(ref)}`, ...siblings };
  };

  const bundled = write(root, 0) as JsonObject;
  const definitions: [string, Json][] = [];
  for (const [ref, name] of definitionNames) definitions.push([name, write(lookUp(ref), 0)]);
  return definitions.length > 0 ? { ...bundled, $defs: Object.fromEntries(definitions) } : bundled;
}

export function refsIn(schema: Json): string[] {
  if (!isJsonObject(schema)) return [];
  const inner = subschemasOf(schema).flatMap(refsIn);
  return typeof schema.$ref === "string" ? [schema.$ref, ...inner] : inner;
}

function isShort(schema: Json): boolean {
  if (!isJsonObject(schema)) return true;
  if ("$ref" in schema || subschemasOf(schema).length > 0) return false;
  return stringifyJson(schema).length <= shortSchemaCharacters;
}

function freeName(ref: string, taken: Set<string>): string {
  const wanted =
    pointerKeys(ref)
      .at(-1)
      ?.replace(/[^\w.-]+/g, "_") || "schema";
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  return name;
}
