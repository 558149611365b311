import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type Json } from "@/server/platform/json";
import type { OnProgress } from "@/server/providers/provider";

export const redactedMark = "[REDACTED]";

// Anything shorter protects nothing, and masking it would mangle ordinary text.
const minSecretLength = 4;
// Anything shorter may turn up inside a word or a number by chance.
const minLengthInsideWords = 12;

/** Whether the text from `start` to `end` is no part of a longer word. An escape such as `%20` or `\n` ends a word. */
function isWholeToken(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 6), start);
  return /(^|[^a-z\d]|%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})$/i.test(before) && !/[a-z\d]/i.test(text.charAt(end));
}

/** The ways in which an upstream may echo a secret, longest first. */
function spellingsOf(secrets: string[]): string[] {
  const spellings = secrets
    .filter((secret) => secret.length >= minSecretLength)
    .flatMap((secret) => {
      const inJson = JSON.stringify(secret).slice(1, -1);
      const inForm = new URLSearchParams({ "": secret }).toString().slice(1);
      return [secret, inJson, inJson.replaceAll("/", "\\/"), inForm, encodeURIComponent(secret.toWellFormed())];
    });
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

const knownSpellings = new WeakMap<string[], { plain: string[]; serialized: string[] }>();

export interface Redacted {
  value: Json;
  /** `value` as JSON. */
  text: string;
  /** How many secrets were masked. */
  count: number;
}

/** Masks the service's own secrets, wherever they are in a value. */
export function redactSecrets(value: Json, secrets: string[]): Redacted {
  let spellings = knownSpellings.get(secrets);
  if (!spellings) {
    const plain = spellingsOf(secrets);
    knownSpellings.set(
      secrets,
      (spellings = { plain, serialized: plain.map((one) => JSON.stringify(one).slice(1, -1)) }),
    );
  }
  const text = stringifyJson(value);
  if (!spellings.serialized.some((spelling) => text.includes(spelling))) return { value, text, count: 0 };

  let count = 0;
  const { plain } = spellings;
  const mask = (original: string) =>
    plain.reduce(
      (masked, spelling) =>
        masked.replaceAll(spelling, (found, at: number) => {
          if (found.length < minLengthInsideWords && !isWholeToken(masked, at, at + found.length)) return found;
          count++;
          return redactedMark;
        }),
      original,
    );
  const redact = (item: Json): Json => {
    if (Array.isArray(item)) return item.map(redact);
    if (isJsonObject(item))
      return Object.fromEntries(Object.entries(item).map(([key, member]) => [mask(key), redact(member)]));
    if (typeof item === "string") return mask(item);
    // A secret made of digits can come back as a number.
    return item !== null && typeof item !== "boolean" && plain.includes(String(item)) ? mask(String(item)) : item;
  };
  const redacted = redact(value);
  return { value: redacted, text: stringifyJson(redacted), count };
}

export const redactText = (text: string, secrets: string[]) => redactSecrets(text, secrets).value as string;

export function redactError(error: ToolgateError, secrets: string[]): ToolgateError {
  const mask = (value: unknown) => redactSecrets(parseJson(stringifyJson(value), Infinity), secrets).value;
  // Our own field names and codes stay as they are, whatever the secret is.
  const details = Object.entries(error.details).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, mask(value)]],
  );
  const body = { ...error.toJSON(), message: mask(error.message), details: Object.fromEntries(details) as object };
  return ToolgateError.fromBody(body as ErrorBody);
}

export function redactProgress(onProgress: OnProgress, secrets: string[]): OnProgress {
  return ({ message, ...report }) => onProgress({ ...report, message: message && redactText(message, secrets) });
}

const secretName =
  "(?:password|passwd|passphrase|secret|authorization|cookie|credentials?|(?:api|private|secret|access)[_-]?key|token)";
const secretKey = new RegExp(`${secretName}$`, "i");
const pagingKey = /(?:page|next|continuation|sync|cursor)[_-]?token$/i;
const gatewayToken = /\btg[a-z]?_[\w-]{43}/g;
const mayHoldSecret = new RegExp(`${secretName}":|tg[a-z]?_`, "i");

/** For what is stored or shown back: masks the values of fields such as `password`, and the gateway's own tokens. */
export function redactSensitiveFields(jsonText: string): string {
  if (!mayHoldSecret.test(jsonText)) return jsonText;
  const redact = (item: Json): Json => {
    if (Array.isArray(item)) return item.map(redact);
    if (!isJsonObject(item)) return item;
    const isSecret = (key: string) => secretKey.test(key) && !pagingKey.test(key);
    return Object.fromEntries(
      Object.entries(item).map(([key, member]) => [key, isSecret(key) ? redactedMark : redact(member)]),
    );
  };
  return stringifyJson(redact(parseJson(jsonText, Infinity))).replace(gatewayToken, redactedMark);
}
