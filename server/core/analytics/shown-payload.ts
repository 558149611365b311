import { z } from "zod";
import { isJsonObject, parseJson, stringifyJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { redactedMark } from "../redaction/redaction";
import { withoutDetails } from "./logged-payload";

export const payloadStateField = z.enum([
  "available",
  "not_stored",
  "unstructured_or_truncated",
  "size_limit",
  "redacted",
]);

export const shownPayload = z.object({
  state: payloadStateField.describe("redacted: all of it is masked. unstructured_or_truncated: only a part is here."),
  value: z.custom<Json>().optional().describe("With secrets masked."),
  redacted: z.literal(true).optional().describe("Some of the value is masked."),
});
type ShownPayload = z.output<typeof shownPayload>;

interface StoredPayload {
  /** Undefined if the call has no payloads, and empty if this one was too large to store. */
  text: string | null | undefined;
  originalBytes: number | null;
  isError?: boolean;
}

const fits = (text: string) => Buffer.byteLength(text) <= limits.shownPayloadBytes;

export function showPayload({ text, originalBytes, isError }: StoredPayload, showsUrls: boolean): ShownPayload {
  if (text === undefined) return { state: "not_stored" };
  if (!text) return { state: (originalBytes ?? 0) > limits.shownPayloadBytes ? "size_limit" : "not_stored" };
  let value = parseJson(text, Infinity);
  const error = isError && isJsonObject(value) && isJsonObject(value.error) ? value.error : undefined;
  if (!error && !fits(text)) return { state: "size_limit" };
  // An error's message is the cause that its reader came for, however long the upstream's page was.
  if (error && !fits(text)) value = withoutDetails(error);
  const isPartial = error && (error.details === "size_limit" || !fits(text));

  if (!showsUrls) value = maskUrls(value);
  if (value === redactedMark) return { state: "redacted", value, redacted: true };
  const shown = stringifyJson(value);
  if (!fits(shown)) return { state: "size_limit" };
  const redacted = shown.includes(redactedMark) || undefined;
  return { state: isPartial ? "unstructured_or_truncated" : "available", value, redacted };
}

// JSON inside a string may have its slashes escaped.
const urlPattern = /(:(?:\\?\/){2})([^\s"'<>`\\/?#]*)((?:\\\/|[^\s"'<>`\\])*)/g;

/** A link can be a credential in itself, such as a share or a reset link, so only its scheme and host are kept. */
function maskUrls(value: Json): Json {
  if (typeof value === "string") return maskUrlsIn(value);
  if (Array.isArray(value)) return value.map(maskUrls);
  if (!isJsonObject(value)) return value;
  const entries = new Map<string, Json>();
  for (const [name, item] of Object.entries(value)) {
    // Names that are URLs may be alike once masked, and none may push out another.
    let shown = maskUrlsIn(name);
    while (entries.has(shown)) shown += ` (${entries.size + 1})`;
    entries.set(shown, maskUrls(item));
  }
  return Object.fromEntries(entries);
}

function maskUrlsIn(text: string): string {
  return text.replace(urlPattern, (_url, slashes: string, authority: string, rest: string) => {
    const host = authority.replace(/^.*@/, `${redactedMark}@`);
    return slashes + host + (rest.length > 1 ? `/${redactedMark}` : rest);
  });
}
