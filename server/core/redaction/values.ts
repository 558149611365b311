import { looksRandom } from "@/server/providers/secret-values";
import { kindOfName, marksSecret, toSnakeCase, type Kind } from "./names";
import { redactedMark, type Span } from "./spans";

// Whether a value under a telling name is a secret. Only its start is judged, so a long one costs no more.

const judgedLength = 300;

const standIns = [
  // States and types.
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|unset|not[ _]set|n\/a|empty|required|optional|enabled|disabled|hidden|masked|redacted|invalid|missing|expired|read|write|string|str|text|number|integer|bool(?:ean)?|object|bytes|any|unknown)?$/i,
  // Masked already, in whole or in part.
  /^[*•x#._ -]+$|\*{3}|•{3}|\.{3}|…|^\[(?:redacted|filtered|hidden|masked)\]$/i,
  // Variables, templates and blanks to fill in.
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*|\d)$|\$[{(]|\{\{|^#?\{[\w.]*\}$|^<[^<>]*>$|^%(?:[a-z]|\w+%|\(\w+\)s)$|^your[ _-]/i,
  // Separators and formats, in code.
  /^[^A-Za-z\d]{1,3}$|^(?:%[sd]\W?)+$/,
  // Where a secret is kept: an address, a resource's name, a file.
  /^(?:[a-z][a-z\d+]*:\/\/|arn:|projects\/[^/]+\/secrets\/)/,
  /^(?:~|\.{0,2})\/(?:[a-z\d_./-]+|[\w./-]+\.[a-z]{2,5})$/,
  /^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)/,
];
const variableName = /^[A-Z]+(?:_[A-Z]+)+$/;
const proseWord =
  /(?:^| )(?:is|are|must|should|cannot|can't|your|too|enter|required|invalid|incorrect|missing|password|secret|token|key)(?:[ .,:!?]|$)/i;

export function isStandIn(value: string): boolean {
  if (standIns.some((pattern) => pattern.test(value))) return true;
  if (variableName.test(value)) return marksSecret(kindOfName(value));
  // A sentence stays one once a word of it is masked.
  return value.includes(" ") && (proseWord.test(value) || value.includes(redactedMark));
}

const word = /^(?:\p{Lu}{1,15}|\p{L}[\p{Ll}\p{Lo}]{0,20}(?:\p{Lu}\p{Ll}{2,20})*|\d{0,3})$/u;
const isWords = (value: string) => value.split(/[_./:-]/).every((part) => word.test(part));

// Mail and Ethereum addresses, media types, and the Stripe objects that are called tokens and authorizations.
const publicId = /^[\w.+-]+@[\w-]+\.[a-z.]+$|^0x[\da-f]{40}$|^application\/|^(?:[bc]?tok|iauth)_/i;

export function looksMachineMade(value: string, minLength = 8): boolean {
  if (value.length < minLength || /[\s"{]/.test(value) || publicId.test(value) || value.includes(redactedMark))
    return false;
  return !isWords(value) || /secret/i.test(value);
}

const longRun = /^(?=.*\d)(?=.*[A-Za-z\d+/]{16}|.{32})[\w+/=.~-]{20,}$/;
const threeWords = /(?:^|[_./-])[a-z]{3,}[_./-][a-z]{3,}[_./-][a-z]{3}/;

/** A long run of random characters, or a UUID. */
export const isOpaque = (value: string) =>
  longRun.test(value) && looksRandom(value) && looksMachineMade(value) && !threeWords.test(value);

/** 32 or 64 bytes in base64. */
const keyMaterial = /^(?:[A-Za-z\d+/]{43}=|[A-Za-z\d+/]{86}==)$/;

export const scheme = /(?:bearer|basic|token|bot|digest|api-?key|oauth|negotiate|ntlm|ssws|aws4-hmac-sha256) {1,9}/iy;
const cookiePair = /(?:^|[;,] ?)([\w.-]+)=([^;,\s]{8,})/g;
const cookieAttribute = /^(?:path|domain|expires|max-age|samesite)$/i;

/** The secret parts of a value whose name is of this kind. */
export function findByName(whole: string, kind: Kind, name: string, rule: string): Span[] {
  const value = whole.slice(0, judgedLength);
  const from = (start: number) => [{ start, end: whole.length, rule }];
  if (kind === "cookie" && value.includes("=")) return findCookies(whole, rule);
  if (kind === "reference" || kind === "value" || kind === "signature") return [];
  if (kind === "opaque") return isOpaque(value) ? from(0) : [];
  if (kind === "key") return name.length > "keys".length && keyMaterial.test(value) ? from(0) : [];

  scheme.lastIndex = 0;
  if (kind !== "password" && scheme.test(value)) {
    const credential = value.slice(scheme.lastIndex);
    const isMention = isStandIn(credential) || /^(?:tokens?|auth[a-z]*|[a-z]+ [a-z ]+)$/i.test(credential);
    return isMention ? [] : from(scheme.lastIndex);
  }
  if (kind === "password" || kind === "secret") return isStandIn(value) || isCaption(value, name) ? [] : from(0);
  return looksMachineMade(value) && !isStandIn(value) ? from(0) : [];
}

/** `"password": "Password"`, in a file of translations. */
const isCaption = (value: string, name: string) => /^[A-Z][a-z]/.test(value) && repeatsName(value, name);

export const repeatsName = (value: string, name: string) =>
  !/\d/.test(value) && toSnakeCase(value) === toSnakeCase(name.slice(-judgedLength));

function findCookies(header: string, rule: string): Span[] {
  return [...header.matchAll(cookiePair)].flatMap(({ 0: pair, 1: name = "", 2: value = "", index }) => {
    const start = value.slice(0, judgedLength);
    if (cookieAttribute.test(name) || value === redactedMark || !(looksRandom(start) || looksMachineMade(start)))
      return [];
    return { start: index + pair.length - value.length, end: index + pair.length, rule };
  });
}
