import { isJsonObject, memberOf, type Json } from "./json";

/** The step `[]`: every item of a list. */
export const eachItem = Symbol("[]");
export type Place = readonly (string | number)[];
export type ResultPath = readonly (string | number | typeof eachItem)[];

const stepToken = /\[(\d{1,9}|\*?)\]|\[("(?:[^"\\]|\\.)*")\]|(?:^|\.)([^.[\]]+)/gy;

/** Reads `items[].name`, `items[3]` or `["an.odd key"]`. The empty path is the whole. Answers nothing for other text. */
export function parseResultPath(text: string): ResultPath | undefined {
  const tokens = [...text.matchAll(stepToken)];
  if (tokens.map(([token]) => token).join("") !== text) return undefined;
  try {
    return tokens.map(([, index = "", quoted, name]) => {
      if (quoted) return JSON.parse(quoted) as string;
      return name ?? (/\d/.test(index) ? Number(index) : eachItem);
    });
  } catch {
    return undefined;
  }
}

export function writeResultPath(path: ResultPath): string {
  const steps = path.map((step, index) => {
    if (typeof step !== "string") return step === eachItem ? "[]" : `[${step}]`;
    return /^[\p{L}\p{N}_$@-]+$/u.test(step) ? (index > 0 ? "." : "") + step : `[${JSON.stringify(step)}]`;
  });
  return steps.join("");
}

/** For text that `pathField` has passed. */
export const stepsOf = (text: string): ResultPath => parseResultPath(text) ?? [];

/** `items.3` reads as `items[3]`. */
export function keyIn(container: Json, step: string | number): string | number {
  return Array.isArray(container) && /^\d+$/.test(String(step)) ? Number(step) : step;
}

/** The value at `path`. Under `[]`, an item that lacks the rest is `null`, so that each keeps its place. */
export function readPath(value: Json | undefined, path: ResultPath, from = 0): Json | undefined {
  const step = path[from];
  if (value === undefined || step === undefined) return value;
  if (step !== eachItem) return readPath(memberOf(value, keyIn(value, step)), path, from + 1);
  if (!Array.isArray(value)) return undefined;
  const items = value.map((item) => readPath(item, path, from + 1));
  return items.length > 0 && items.every((item) => item === undefined) ? undefined : items.map((item) => item ?? null);
}

/** The path of a place inside what `readPath` gave for `path`. */
export function pathOfPlace(path: ResultPath, place: Place): ResultPath {
  const rest = [...place];
  return [...path.map((step) => (step === eachItem ? (rest.shift() ?? step) : step)), ...rest];
}

/** Words for a path that matched nothing: what there is to choose from. */
export function describeShape(value: Json): string {
  if (Array.isArray(value)) return `a list of ${value.length}, whose paths start with [] or [0]`;
  if (!isJsonObject(value)) return "neither an object nor a list";
  const keys = Object.keys(value);
  const shown = keys.slice(0, 20).map((key) => JSON.stringify(key.slice(0, 60)));
  return `an object with the keys ${shown.join(", ")}${keys.length > shown.length ? " and more" : ""}`;
}
