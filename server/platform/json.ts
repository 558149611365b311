import { ToolgateError } from "./errors";
import { limits } from "./limits";

// JSON whose numbers keep their digits. The native parser and serializer do the work; a number that they would
// alter crosses them as a marked string. The lossless parsers on npm are far slower and mishandle `__proto__`.

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

// Random and never sent anywhere, so no input can pose as a number.
const mark = `#${crypto.getRandomValues(new Uint32Array(4)).join("")}#`;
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

/** The number that a JSON number token stands for. */
export function toJsonNumber(token: string): number | ExactNumber {
  const number = Number(token);
  return String(number) === token ? number : new ExactNumber(token);
}

/** Throws a `SyntaxError` on text that is no JSON, and `TOO_LARGE` past the nesting limit. */
export function parseJson(text: string, maxDepth: number = limits.jsonDepth): Json {
  const marked = markExactNumbers(text, maxDepth);
  // Parsed as written first, so that errors point at the real text and `{1.0: 2}` stays one.
  const plain = JSON.parse(text) as Json;
  return marked === undefined ? plain : restoreExactNumbers(JSON.parse(marked) as Json);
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

function restoreExactNumbers(value: Json): Json {
  return mapLeaves(value, (leaf) =>
    typeof leaf === "string" && leaf.startsWith(mark) ? new ExactNumber(leaf.slice(mark.length)) : leaf,
  );
}

const numberToken = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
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
        if (typeof toJsonNumber(token) !== "number") {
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
