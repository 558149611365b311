import type { ToolgateError } from "@/server/platform/errors";
import { stringifyJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { shorten } from "@/server/platform/text";
import { redactArguments, redactSensitiveFields } from "../redaction/redaction";

/** A request or a result as the log keeps it: whole or not at all. The record's byte counts tell which. */
export interface LoggedPayload {
  bytes: number;
  text: string | null;
  /** Of a tool's own result. */
  type?: string;
  items?: number;
}

const fits = (jsonText: string) => jsonText.length <= limits.storedPayloadCharacters;

export function loggedRequest(input: Json, secrets: string[]): LoggedPayload {
  const sent = stringifyJson(input);
  const text = fits(sent) ? redactArguments(input, secrets, sent) : null;
  return { bytes: Buffer.byteLength(text ?? sent), text };
}

export function loggedPayload(maskedText: string): LoggedPayload {
  return { bytes: Buffer.byteLength(maskedText), text: fits(maskedText) ? maskedText : null };
}

const typesByFirstCharacter: Record<string, string> = {
  "{": "object",
  "[": "array",
  '"': "string",
  t: "boolean",
  f: "boolean",
  n: "null",
};

export function loggedResult(result: Json, maskedText: string): LoggedPayload {
  return {
    bytes: Buffer.byteLength(maskedText),
    text: fits(maskedText) ? maskedText : null,
    type: typesByFirstCharacter[maskedText.charAt(0)] ?? "number",
    items: Array.isArray(result) ? result.length : undefined,
  };
}

export function loggedFailure(error: ToolgateError): string {
  const whole = stringifyJson({ error });
  return redactSensitiveFields(fits(whole) ? whole : stringifyJson(withoutDetails(error.toJSON())));
}

/** For an error that is too large to keep or to show whole. */
export function withoutDetails(error: { message?: unknown }) {
  return { error: { ...error, message: shorten(String(error.message), 2000), details: "size_limit" } };
}
