import { ToolgateError } from "./errors";
import { limits } from "./limits";

// JSON whose numbers keep their digits, with a limit on nesting. The native parser builds the value, and one scan of
// the text puts an `ExactNumber` wherever it altered a number. The lossless parsers on npm are far slower and mishandle
// `__proto__`.

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

// Exact numbers cross the native serializer as marked strings.
// The mark is random and never sent anywhere, so no input can pose as a number.
// It is made on first use, since loading `crypto` slows a command's start.
let mark: string | undefined;
let markedNumber: RegExp;

function makeMark(): string {
  mark = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(9)))).replaceAll("+", "-");
  markedNumber = new RegExp(`"${mark}([^"]+)"`, "g");
  return mark;
}

/** How many numbers the running `stringifyJson` has marked. Absent when none is running. */
let markCount: number | undefined;
// A mark costs about a microsecond, so a value with many is written by hand.
const maxMarks = 2000;
const tooManyMarks = new Error("Too many exact numbers to mark.");
let marksAllowed = Infinity;

/** A JSON number that a JavaScript number would not write back the same: `9007199254740993`, `1.10`, `1e3`. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  /** Outside `stringifyJson`, the digits survive as a string. */
  toJSON(): string {
    if (markCount === undefined) return this.text;
    if (++markCount > marksAllowed) throw tooManyMarks;
    return (mark ?? makeMark()) + this.text;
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

/** Throws a `SyntaxError` on text that is no JSON, and `TOO_LARGE` past either limit. */
export function parseJson(text: string, maxDepth: number = limits.jsonDepth, maxExactNumbers = Infinity): Json {
  // For each open container: a list's index, or minus the place of the key that an object is at.
  const trail: number[] = [];
  let depth = 0;
  let lastString = 0;
  let repair: NumberRepair | undefined;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      lastString = at;
      at = closingQuote(text, at);
    } else if (code === colon) {
      if (depth > 0) trail[depth - 1] = -lastString;
    } else if (code === comma) {
      if (depth > 0 && (trail[depth - 1] as number) >= 0) (trail[depth - 1] as number)++;
    } else if (code === openBrace || code === openBracket) {
      trail[depth] = code === openBrace ? -1 : 0;
      if (++depth > maxDepth) {
        throw new ToolgateError("TOO_LARGE", `The JSON is nested more than ${limits.jsonDepth} levels deep.`);
      }
    } else if (code === closeBrace || code === closeBracket) {
      if (depth === 0) break;
      repair?.leave(depth);
      depth--;
    } else if (code === minus || isDigit(code)) {
      const end = numberEnd(text, at);
      if (!isPlainlyExact(text, at, end)) {
        const token = text.slice(at, end);
        const known = repair?.known.get(token);
        if (known ?? !survivesAsNumber(token))
          (repair ??= new NumberRepair(text, maxExactNumbers)).put(token, known, trail, depth);
      }
      at = end - 1;
    }
  }
  return repair ? repair.value : (JSON.parse(text) as Json);
}

export function stringifyJson(value: unknown, indent?: number): string {
  markCount = 0;
  marksAllowed = indent ? Infinity : maxMarks;
  try {
    const text = JSON.stringify(value, null, indent);
    return markCount > 0 ? text.replace(markedNumber, "$1") : text;
  } catch (error) {
    if (error !== tooManyMarks) throw error;
    return writeByHand(value) as string;
  } finally {
    markCount = undefined;
  }
}

/** Answers nothing for what `JSON.stringify` leaves out. */
function writeByHand(value: unknown): string | undefined {
  if (value instanceof ExactNumber) return value.text;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => writeByHand(item) ?? "null").join()}]`;
  const object = value as Record<string, unknown>;
  if (typeof object.toJSON === "function") return writeByHand((value as { toJSON(): unknown }).toJSON());
  const members: string[] = [];
  for (const key of Object.keys(object)) {
    const text = writeByHand(object[key]);
    if (text !== undefined) members.push(`${JSON.stringify(key)}:${text}`);
  }
  return `{${members.join()}}`;
}

/** A copy of `value` with each string, number, boolean and null replaced by `replace`'s answer. */
export function mapLeaves(value: Json, replace: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace));
  if (!isJsonObject(value)) return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, replace)]));
}

type Container = Record<string | number, Json>;
const maxSharedNumbers = 4096;

/** A natively parsed text, into which its exact numbers are put back. */
class NumberRepair {
  /** Repeated numbers share one object. */
  readonly known = new Map<string, ExactNumber>();
  /** The scan's open containers, as far as they have been looked up. The first holds the whole value. */
  private readonly open: (Json | undefined)[];
  private openCount = 1;
  private count = 0;

  constructor(
    private readonly text: string,
    private readonly maxCount: number,
  ) {
    this.open = [[JSON.parse(text) as Json]];
  }

  get value(): Json {
    return (this.open[0] as Json[])[0] as Json;
  }

  leave(depth: number): void {
    if (this.openCount > depth) this.openCount = depth;
  }

  put(token: string, known: ExactNumber | undefined, trail: number[], depth: number): void {
    if (++this.count > this.maxCount) {
      const message = `The JSON has more than ${this.maxCount} numbers that must keep their spelling, such as 1.0 or 1e3.`;
      throw new ToolgateError("TOO_LARGE", `${message} Write them in their shortest form, or send fewer.`);
    }
    for (; this.openCount <= depth; this.openCount++) {
      const level = this.openCount - 1;
      this.open[this.openCount] = memberOf(this.open[level], this.keyAt(trail, level));
    }
    const container = this.open[depth];
    const key = this.keyAt(trail, depth);
    // Where a key is repeated, the parser kept the later value.
    if (memberOf(container, key) !== Number(token)) return;
    const number = known ?? new ExactNumber(token);
    if (!known && this.known.size < maxSharedNumbers) this.known.set(token, number);
    (container as Container)[key] = number;
  }

  private keyAt(trail: number[], level: number): string | number {
    const place = level === 0 ? 0 : (trail[level - 1] as number);
    if (place >= 0) return place;
    const key = this.text.slice(1 - place, closingQuote(this.text, -place));
    return key.includes("\\") ? (JSON.parse(`"${key}"`) as string) : key;
  }
}

/** A list's item or an object's own member. */
export function memberOf(container: Json | undefined, key: string | number): Json | undefined {
  if (typeof key === "number") return Array.isArray(container) ? container[key] : undefined;
  return isJsonObject(container) && Object.hasOwn(container, key) ? container[key] : undefined;
}

const [quote, backslash, comma, colon, minus, plus, point, zero] = [0x22, 0x5c, 0x2c, 0x3a, 0x2d, 0x2b, 0x2e, 0x30];
const [openBrace, closeBrace, openBracket, closeBracket] = [0x7b, 0x7d, 0x5b, 0x5d];
const isDigit = (code: number) => code >= zero && code <= zero + 9;
const isExponent = (code: number) => code === 0x65 || code === 0x45;

function numberEnd(text: string, start: number): number {
  for (let at = start + 1; ; at++) {
    const code = text.charCodeAt(at);
    if (!isDigit(code) && code !== point && !isExponent(code) && code !== plus && code !== minus) return at;
  }
}

/** Most numbers: up to 15 digits, with no exponent, no final zero in a fraction, and not close to zero. */
function isPlainlyExact(text: string, start: number, end: number): boolean {
  if (end - start > 15) return false;
  let hasFraction = false;
  for (let at = start + 1; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code === point && !text.startsWith("000000", at + 1)) hasFraction = true;
    else if (!isDigit(code)) return false;
  }
  return hasFraction ? text.charCodeAt(end - 1) !== zero : !text.startsWith("-0", start);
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
