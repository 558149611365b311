import { isJsonObject, type JsonObject } from "@/server/platform/json";
import { withPrefix } from "./tool-list";

// A message may quote a caller, a schema or an upstream, and any of them may use a tool's name for something else.
// So only a name that stands as the gateway words its advice gets the prefix.

const advised = /(?<=\b(?:[Cc]all|with|see|use|pass it to) )\w+|(?<= )\w+(?= (?:has|gives) )/g;
/** After what an upstream said of a credential. */
const closingAdvice = /(?<=pass it to )\w+(?=\.$)/;

const prefixed = (text: string, prefix: string, where = advised) =>
  text.replace(where, (name) => withPrefix(name, prefix));

function prefixedError(error: JsonObject, prefix: string): JsonObject {
  const { code, message } = error;
  if (typeof code !== "string" || typeof message !== "string" || code.startsWith("UPSTREAM_")) return error;
  return { ...error, message: prefixed(message, prefix, code.startsWith("AUTH_") ? closingAdvice : advised) };
}

/** An answer whose advice names the gateway's tools as the client's list does. Records keep the plain names. */
export function withPrefixedAdvice(answer: object, prefix: string): object {
  const { error, truncation, warning, results } = answer as JsonObject;
  return {
    ...answer,
    ...(isJsonObject(error) && { error: prefixedError(error, prefix) }),
    ...(isJsonObject(truncation) &&
      typeof truncation.note === "string" && {
        truncation: { ...truncation, note: prefixed(truncation.note, prefix) },
      }),
    ...(typeof warning === "string" && { warning: prefixed(warning, prefix) }),
    ...(Array.isArray(results) && {
      results: results.map((one) => (isJsonObject(one) ? withPrefixedAdvice(one, prefix) : one)),
    }),
  };
}
