import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { parseJson, stringifyJson, type Json } from "@/server/platform/json";
import type { OnProgress } from "@/server/providers/provider";
import { mayHoldSecret } from "./hints";
import { KnownSecrets } from "./known-secrets";
import { Redactor, type Search } from "./redactor";
import { Tally } from "./report";

export { redactedMark } from "./spans";

export interface Redacted {
  value: Json;
  /** `value` as JSON. */
  text: string;
}

interface Options extends Search {
  onFinding?: ConstructorParameters<typeof Redactor>[1];
}

const ignore = () => undefined;

/** Most values are cleared by a scan of their JSON, and are never walked. */
export function redact(value: Json, options: Options, text = stringifyJson(value)): Redacted {
  const usesRules = options.usesRules && mayHoldSecret(text);
  const known = options.known.filter((secrets) => secrets.mayBeIn(text));
  if (!usesRules && known.length === 0 && !options.minted) return { value, text };
  // The rules' walk also keeps carried JSON valid around a known secret.
  const masked = new Redactor({ ...options, known }, options.onFinding ?? ignore).mask(value);
  return { value: masked, text: masked === value ? text : stringifyJson(masked) };
}

/** Masks only the service's own secrets, wherever they are in a value. */
export const redactSecrets = (value: Json, secrets: string[]): Redacted =>
  redact(value, { known: [KnownSecrets.of(secrets)], usesRules: false });

export const redactText = (text: string, secrets: string[]) =>
  redact(text, { known: [KnownSecrets.of(secrets)], usesRules: true, onSpared: ignore }).value as string;

/** Whether a result with this value would have any of it masked. */
export const holdsSecret = (value: Json) =>
  redact(value, { known: [], usesRules: true, onSpared: ignore }).value !== value;

/** For JSON that is stored or shown back. */
export function redactSensitiveFields(jsonText: string): string {
  if (!mayHoldSecret(jsonText)) return jsonText;
  const value = parseJson(jsonText, Infinity);
  const masked = new Redactor({ known: [], usesRules: true }, ignore).mask(value);
  return masked === value ? jsonText : stringifyJson(masked);
}

/** What it masks is reported in `details.redaction`. */
export function redactError(error: ToolgateError, secrets: string[]): ToolgateError {
  const tally = new Tally();
  const known = [KnownSecrets.of(secrets)];
  const mask = (value: unknown, path: string[], usesRules = true) =>
    redact(parseJson(stringifyJson(value), Infinity), {
      known,
      usesRules,
      onSpared: ignore,
      onFinding: (place, spans) => tally.add("error", [...path, ...place], spans),
    }).value;
  const message = mask(error.message, ["message"]);
  // Our own field names and codes stay as they are, whatever the secret is. So does our link for reconnecting.
  const isOwnLink = (name: string) => name === "url" && error.code.startsWith("AUTH_");
  const details = Object.entries(error.details).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, mask(value, ["details", name], !isOwnLink(name))]],
  );
  if (tally.report) details.push(["redaction", tally.report]);
  const body = { ...error.toJSON(), message, details: Object.fromEntries(details) as object };
  return ToolgateError.fromBody(body as ErrorBody);
}

export function redactProgress(onProgress: OnProgress, secrets: string[]): OnProgress {
  return ({ message, ...report }) => onProgress({ ...report, message: message && redactText(message, secrets) });
}
