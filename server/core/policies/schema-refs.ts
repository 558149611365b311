import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";

export const asObject = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
export const asList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function pointerOf(ref: Json | undefined): string[] | undefined {
  if (typeof ref !== "string" || !/^#(?:\/|$)/.test(ref)) return undefined;
  const unescape = (part: string) => decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~");
  return ref.split("/").slice(1).map(unescape);
}

/** What a `$ref` that is a JSON pointer names. */
export function lookUp(root: JsonObject, ref: Json | undefined): Json | undefined {
  return pointerOf(ref)?.reduce<Json | undefined>((parent, name) => (parent as JsonObject | undefined)?.[name], root);
}

/** A copy of a schema that holds what its `$ref` names, so that changing it changes no other use of the definition. */
export function inlineRef(root: JsonObject, schema: Json | undefined): JsonObject {
  if (schema === false) return { not: {} };
  const { $ref, ...siblings } = asObject(schema);
  const found = lookUp(root, $ref);
  if (!isJsonObject(found)) return { ...asObject(schema) };
  const target = withoutRootKeywords(found);
  const onlyDescribes = Object.keys(siblings).every((name) => ["description", "title", "default"].includes(name));
  return onlyDescribes && !("$ref" in target)
    ? { ...target, ...siblings }
    : { ...siblings, allOf: [target, ...asList(siblings.allOf)] };
}

function withoutRootKeywords({ $defs, definitions, $schema, $id, ...rest }: JsonObject): JsonObject {
  return rest;
}

/** An edited copy of `original` whose `$ref`s still mean what they did, with only the definitions that it still uses. */
export function rebindRefs(edited: JsonObject, original: JsonObject): JsonObject {
  const homes: Record<string, JsonObject> = {};
  const rebound = new Map<string, string>();

  function rebind(ref: string): string {
    const known = rebound.get(ref);
    if (known) return known;
    const [home = "", name = "", ...deeper] = pointerOf(ref) ?? [];
    const target = lookUp(original, ref);
    if (target === undefined) {
      // An anchor could name any definition.
      for (const kept of ["$defs", "definitions"].filter((one) => one in original))
        homes[kept] = { ...asObject(original[kept]), ...homes[kept] };
      return ref;
    }
    const isDefinition = (home === "$defs" || home === "definitions") && name !== "" && deeper.length === 0;
    const [newHome, newName] = isDefinition ? [home, name] : ["$defs", `toolgate_shared_${rebound.size + 1}`];
    const newRef = isDefinition ? ref : `#/${newHome}/${newName}`;
    rebound.set(ref, newRef);
    const definition = copy(target === original ? withoutRootKeywords(original) : target);
    homes[newHome] = { ...homes[newHome], [newName]: definition };
    return newRef;
  }

  function copy(value: Json): Json {
    if (Array.isArray(value)) return value.map(copy);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        key === "$ref" && typeof item === "string" ? rebind(item) : copy(item),
      ]),
    );
  }

  const { $defs: _defs, definitions: _definitions, ...body } = edited;
  return { ...(copy(body) as JsonObject), ...homes };
}
