import type { ToolgateError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { shorten } from "@/server/platform/text";
import { redactSensitiveFields } from "../redaction/redaction";

/** A request or a result as the log keeps it: whole or not at all. The record's byte counts tell which. */
export interface LoggedPayload {
  bytes: number;
  text: string | null;
}

export function loggedPayload(jsonText: string): LoggedPayload {
  return { bytes: Buffer.byteLength(jsonText), text: storedForm(jsonText) };
}

export function loggedFailure(error: ToolgateError): string | null {
  const withoutDetails = () =>
    stringifyJson({ error: { ...error.toJSON(), message: shorten(error.message, 2000), details: "size_limit" } });
  return storedForm(stringifyJson({ error })) ?? storedForm(withoutDetails());
}

function storedForm(jsonText: string): string | null {
  return jsonText.length > limits.storedPayloadCharacters ? null : redactSensitiveFields(jsonText);
}
