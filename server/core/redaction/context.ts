import type { Json, JsonObject } from "@/server/platform/json";
import { kindOfName, marksSecret, type Kind } from "./names";

// What a field's neighbours say of it.

/** A neighbour that marks a value as secret holds one of these, or a telling name. */
export const contextHints = ["securestring", "sensitive", "concealed", "opaque", "kubernetes\\.io", "helm\\.sh", "kty"];

const labelKeys = ["name", "key", "Name", "Key", "label", "field", "header", "variable", "ParameterKey", "OptionName"];
const flagKeys = ["secret", "is_secret", "isSecret", "sensitive"];
const secretType = /^(?:secret|secret_text|password|securestring|sensitive|concealed)$/i;
// The items of a list of Kubernetes Secrets have no `kind`.
const kubernetesSecretType = /^(?:Opaque$|[\w.]*kubernetes\.io\/|helm\.sh\/release)/;
const vaultAddress = /^(?:https:\/\/[\w-]+\.vault\.azure\.net|projects\/[\w-]+)\/secrets\//;
const variableName = /^[A-Z][A-Z\d_]{2,}$/;
const privateInJwk = new Set(["d", "p", "q", "dp", "dq", "qi", "k"]);
/** What is said of an API key, and not of a row's or a setting's key. */
const apiKeyTraits = ["scopes", "last4", "last_used_at", "lastUsedAt", "key_prefix", "revoked"];

/** The kind of an object's member. `outer` is the object's own. */
export function kindOfMember(object: JsonObject, key: string, outer: Kind | undefined): Kind | undefined {
  const own = kindOfName(key);
  if ((key === "data" || key === "stringData") && isKubernetesSecret(object)) return "secrets";
  if (outer === "secrets") return "secret";
  if (own === "value" && outer === "cookie") return "token";
  if (own === "value") return kindOfPair(object) ?? outer ?? (isCredential(object) ? "opaque" : undefined);
  if (key === "payload" && isInVault(object)) return "secret";
  if (outer === "token" && own === undefined && variableName.test(key)) return "opaque";
  if (key === "key" && !("value" in object)) return marksSecret(outer) ? "token" : isApiKey(object) ? "opaque" : own;
  if (key === "attributes" && isCredential(object)) return "token";
  if ((key === "access" || key === "refresh") && marksSecret(outer)) return "opaque";
  if (key === "secret_id" && "secret_id_accessor" in object) return "secret";
  if (key.length <= 2 && "kty" in object && privateInJwk.has(key)) return "secret";
  const isPaging = key === "token" && (outer === "reference" || "has_more" in object || "hasMore" in object);
  return isPaging ? "reference" : own;
}

const isKubernetesSecret = ({ kind, type }: JsonObject) =>
  kind === "Secret" || (typeof type === "string" && kubernetesSecretType.test(type));

/** A version of a secret in Azure's or Google's store. */
const isInVault = ({ id, name }: JsonObject) =>
  [id, name].some((text) => typeof text === "string" && vaultAddress.test(text.slice(0, 200)));

/** Whether the object describes a credential, which it may then hold under a plain name. */
const isCredential = (object: JsonObject) => marksSecret(kindOfLabel(object.object ?? object.type));
const isApiKey = (object: JsonObject) => isCredential(object) || apiKeyTraits.some((trait) => trait in object);

/** `{ "name": "DB_PASSWORD", "value": … }`, or a value that is flagged as secret. */
function kindOfPair(object: JsonObject): Kind | undefined {
  const type = object.type ?? object.Type;
  const isFlagged = flagKeys.some((key) => object[key] === true) || (typeof type === "string" && secretType.test(type));
  if (isFlagged || isInVault(object)) return "secret";
  for (const key of labelKeys) {
    const kind = kindOfLabel(object[key]);
    if (kind) return kind;
  }
  return undefined;
}

/**
 * What the item before says: `["X-Api-Key", …]` in a list of pairs, or `["--password", …]`. The second of a pair may as
 * well be the next heading of a table, so it must look the part.
 */
export function kindOfItem(list: Json[], index: number, isPair: boolean): Kind | undefined {
  const [before, item] = [list[index - 1], list[index]];
  if (typeof before !== "string") return undefined;
  const isOption = before.startsWith("--") && typeof item === "string" && !item.startsWith("-");
  const kind = isOption || isPair ? kindOfLabel(before) : undefined;
  return marksSecret(kind) && !isOption ? "token" : kind;
}

function kindOfLabel(label: Json | undefined): Kind | undefined {
  // A title such as "Reset your password" labels nothing.
  const kind =
    typeof label === "string" && /^[\w./:-]{1,100}(?: [\w-]{1,30})?$/.test(label) ? kindOfName(label) : undefined;
  return kind === "value" ? undefined : kind;
}
