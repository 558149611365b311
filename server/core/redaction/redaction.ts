import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type Json } from "@/server/platform/json";
import { fitsInline } from "@/server/providers/payload";
import type { Attachment, OnProgress } from "@/server/providers/provider";
import { UnreadBody } from "@/server/providers/unread-failure";
import { mayHoldSecret } from "./hints";
import { KnownSecrets } from "./known-secrets";
import { maskFiles } from "./mask-files";
import { Redactor, type OnFinding, type Search } from "./redactor";
import { Tally } from "./report";
import { redactedMark } from "./spans";

export { redactedMark };

export interface Redacted {
  value: Json;
  /** `value` as JSON. */
  text: string;
}

interface Options extends Search {
  onFinding?: OnFinding;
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

/** A secret's mark, or a masked column's, which names the column. */
const anyMark = /\[REDACTED[\]:]/;

/** Whether a caller is sending back a text that they were given masked. */
export function holdsMark(value: Json): boolean {
  if (typeof value === "string") return anyMark.test(value);
  return Array.isArray(value) ? value.some(holdsMark) : isJsonObject(value) && Object.values(value).some(holdsMark);
}

/** A call's arguments as JSON, to be stored or shown back. */
export const redactArguments = (args: Json, secrets: string[], text?: string) =>
  redact(args, { known: [KnownSecrets.of(secrets)], usesRules: true }, text).text;

/** For JSON that is stored or shown back. */
export function redactSensitiveFields(jsonText: string): string {
  if (!mayHoldSecret(jsonText)) return jsonText;
  const value = parseJson(jsonText, Infinity);
  const masked = new Redactor({ known: [], usesRules: true }, ignore).mask(value);
  return masked === value ? jsonText : stringifyJson(masked);
}

/** For an error on the event loop that is no tool's answer. A part that is too large to mask there is left out. */
export function redactError(error: ToolgateError, secrets: string[]): ToolgateError {
  const bounded = <Part>(part: Part) =>
    part instanceof UnreadBody || !fitsInline(part) ? "The upstream's answer is too long to show." : part;
  const details = Object.fromEntries(Object.entries(error.details).map(([name, part]) => [name, bounded(part)]));
  return redactWholeError(new ToolgateError(error.code, bounded(error.message), details, error), secrets);
}

/** What it masks is reported in `details.redaction`. */
export function redactWholeError(error: ToolgateError, secrets: string[]): ToolgateError {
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
  const files = error.details.attachments as Attachment[] | undefined;
  const attachments = files && maskFiles(files, known, (place, spans) => tally.add("attachments", place, spans));
  const details = Object.entries<unknown>({ ...error.details, attachments }).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, mask(value, ["details", name], !isOwnLink(name))]],
  );
  if (tally.report) details.push(["redaction", tally.report]);
  const body = { ...error.toJSON(), message, details: Object.fromEntries(details) as object };
  return ToolgateError.fromBody(body as ErrorBody);
}

const maxProgressCharacters = 10_000;

/** The secrets are read each time, since a call may renew them. */
export function redactProgress(onProgress: OnProgress, secrets: () => string[]): OnProgress {
  // A cut could leave the start of a secret that no rule knows any more.
  const mask = (message: string) =>
    message.length > maxProgressCharacters
      ? `A message of ${message.length} characters is too long to pass on.`
      : redactText(message, secrets());
  return ({ message, ...report }) => onProgress({ ...report, message: message && mask(message) });
}
