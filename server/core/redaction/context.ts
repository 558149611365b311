import type { Json, JsonObject } from "@/server/platform/json";
import { kindOfName, marksSecret, type Kind } from "./names";

// What a field's neighbours say of it.

/** A neighbour that marks a value as secret holds one of these, or a telling name. */
export const contextHints = ["securestring", "sensitive", "concealed"];

const labelKeys = ["name", "key", "Name", "Key", "label", "field", "header", "variable", "ParameterKey"];
const flagKeys = ["secret", "is_secret", "isSecret", "sensitive"];
const secretType = /^(?:secret|secret_text|password|securestring|sensitive|concealed)$/i;

/** The kind of an object's member. `outer` is the object's own. */
export function kindOfMember(object: JsonObject, key: string, outer: Kind | undefined): Kind | undefined {
  const own = kindOfName(key);
  if (object.kind === "Secret" && (key === "data" || key === "stringData")) return "secrets";
  if (outer === "secrets") return "secret";
  if (own === "value") return kindOfPair(object) ?? (outer === "cookie" ? "token" : outer);
  if (key === "key") return marksSecret(outer) && !("value" in object) ? "token" : own;
  const isPaging = key === "token" && (outer === "reference" || "has_more" in object || "hasMore" in object);
  return isPaging ? "reference" : own;
}

/** `{ "name": "DB_PASSWORD", "value": … }`, or a value that is flagged as secret. */
function kindOfPair(object: JsonObject): Kind | undefined {
  const type = object.type ?? object.Type;
  if (flagKeys.some((key) => object[key] === true) || (typeof type === "string" && secretType.test(type)))
    return "secret";
  for (const key of labelKeys) {
    const kind = kindOfLabel(object[key]);
    if (kind) return kind;
  }
  return undefined;
}

/** The second of `["X-Api-Key", …]`. It may as well be the next heading of a table, so it must look the part. */
export function kindOfSecond([first]: Json[]): Kind | undefined {
  const kind = kindOfLabel(first);
  return marksSecret(kind) ? "token" : kind;
}

function kindOfLabel(label: Json | undefined): Kind | undefined {
  // A title such as "Reset your password" labels nothing.
  const kind =
    typeof label === "string" && /^[\w./:-]{1,100}(?: [\w-]{1,30})?$/.test(label) ? kindOfName(label) : undefined;
  return kind === "value" ? undefined : kind;
}
