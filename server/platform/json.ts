import { ToolgateError } from "./errors";
import { limits } from "./limits";

// JSON whose numbers keep their digits, with a limit on nesting. One scan finds the numbers that a JavaScript number
// would alter. Those cross the native parser and serializer as marked strings, and are `ExactNumber`s in between.
// The lossless parsers on npm are far slower and mishandle `__proto__`.

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

// Random and never sent anywhere, so no input can pose as a number.
const mark = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(9)))).replaceAll("+", "-");
const markedNumber = new RegExp(`"${mark}([^"]+)"`, "g");
/** How many numbers the running `stringifyJson` has marked. Absent when none is running. */
let markCount: number | undefined;

/** A JSON number that a JavaScript number would not write back the same: `9007199254740993`, `1.10`, `1e3`. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  /** Outside `stringifyJson`, the digits survive as a string. */
  toJSON(): string {
    if (markCount === undefined) return this.text;
    markCount++;
    return mark + this.text;
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

// Too long for any double, a fraction that ends in zero, or more digits than a double prints.
const plainlyInexact = /^.{26}|\.\d*0$|^-?[1-9]\d*\.\d{17}/;
const survivesAsNumber = (token: string) => !plainlyInexact.test(token) && String(Number(token)) === token;

/** The number that a JSON number token stands for. */
export function toJsonNumber(token: string): number | ExactNumber {
  return survivesAsNumber(token) ? Number(token) : new ExactNumber(token);
}

/** Throws a `SyntaxError` on text that is no JSON, and `TOO_LARGE` past the nesting limit. */
export function parseJson(text: string, maxDepth: number = limits.jsonDepth): Json {
  const marked = markExactNumbers(text, maxDepth);
  if (marked === undefined) return JSON.parse(text) as Json;
  try {
    return restoreExactNumbers(JSON.parse(marked) as Json);
  } catch (error) {
    // Throws the same fault, at its place in the real text and with no mark in its message.
    JSON.parse(text);
    throw error;
  }
}

export function stringifyJson(value: unknown, indent?: number): string {
  markCount = 0;
  try {
    const text = JSON.stringify(value, null, indent);
    return markCount > 0 ? text.replace(markedNumber, "$1") : text;
  } finally {
    markCount = undefined;
  }
}

/** A copy of `value` with each string, number, boolean and null replaced by `replace`'s answer. */
export function mapLeaves(value: Json, replace: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace));
  if (!isJsonObject(value)) return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, replace)]));
}

/** In place, since a copy of a large value costs more than parsing it. */
function restoreExactNumbers(value: Json): Json {
  if (typeof value === "string") return value.startsWith(mark) ? new ExactNumber(value.slice(mark.length)) : value;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) value[index] = restoreExactNumbers(value[index] as Json);
  } else if (isJsonObject(value)) {
    for (const key of Object.keys(value)) value[key] = restoreExactNumbers(value[key] as Json);
  }
  return value;
}

const numberToken = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
// Marked, the number in `{1.0: 2}` would pass for a key.
const colonNext = /\s*:/y;
// Up to 15 digits, with nothing after them that could go on with the number.
const safeInteger = /(?:0|-?[1-9]\d{0,14})(?![\d.eE])/y;
const [quote, backslash, minus, zero, nine] = [0x22, 0x5c, 0x2d, 0x30, 0x39];
const [openBrace, closeBrace, openBracket, closeBracket] = [0x7b, 0x7d, 0x5b, 0x5d];

/** Checks the nesting in the same pass. Answers nothing when every number is safe as it is. */
function markExactNumbers(text: string, maxDepth: number): string | undefined {
  let marked = "";
  let copied = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      at = closingQuote(text, at);
    } else if (code === openBrace || code === openBracket) {
      if (++depth > maxDepth) {
        throw new ToolgateError("TOO_LARGE", `The JSON is nested more than ${limits.jsonDepth} levels deep.`);
      }
    } else if (code === closeBrace || code === closeBracket) {
      depth--;
    } else if (code === minus || (code >= zero && code <= nine)) {
      safeInteger.lastIndex = numberToken.lastIndex = at;
      if (safeInteger.test(text)) {
        at = safeInteger.lastIndex - 1;
      } else if (numberToken.test(text)) {
        const token = text.slice(at, numberToken.lastIndex);
        colonNext.lastIndex = numberToken.lastIndex;
        if (!survivesAsNumber(token) && !colonNext.test(text)) {
          marked += `${text.slice(copied, at)}"${mark}${token}"`;
          copied = at + token.length;
        }
        at += token.length - 1;
      }
    }
  }
  return copied === 0 ? undefined : marked + text.slice(copied);
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === backslash) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** For tRPC and React Query, on both ends. */
export const jsonTextTransformer = {
  serialize: (value: unknown): string => stringifyJson(value ?? null),
  deserialize: (text: unknown): Json | undefined => (typeof text === "string" ? parseJson(text, Infinity) : undefined),
};
