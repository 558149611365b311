import { isJsonObject, type Json } from "@/server/platform/json";
import { parseResultPath, writeResultPath, type Place, type ResultPath } from "@/server/platform/result-path";
import { shorten } from "@/server/platform/text";
import { workflowLimits } from "../limits";

export interface Reference {
  /** Counts from 1. Absent for the run's inputs. */
  step?: number;
  path: ResultPath;
}

/** Plain text, or a reference. */
export type Part = string | Reference;

/** Stands for two opening braces. */
export const literalBraces = "{{'{{'}}";

// In `{{{inputs.x}}}` the outer pair is text.
const opening = /\{\{(?!\{)/g;
const enclosed = /^\{\{((?:[^{}"]|"(?:[^"\\]|\\.)*")*)\}\}/;

export class MalformedReference extends Error {
  constructor(text: string) {
    super(
      `holds \`${shorten(text, 60)}\`, which is no reference. Write {{inputs.name}} or {{steps.1.result.path}}, ` +
        `with an odd key as ["a (b)"], or ${literalBraces} for two plain braces`,
    );
  }
}

const quotedKey = /"(?:[^"\\]|\\.)*"/g;
// Other template languages' filters and operators, and a stray space, would be read as part of a key.
const expression = /[|()'+=<>?!&]|\s[-*/.[]|\.\s/;

function parseReference(text: string): Reference | undefined {
  if (expression.test(text.trim().replace(quotedKey, ""))) return undefined;
  const [root, ...path] = parseResultPath(text.trim()) ?? [];
  if (root === "inputs") return typeof path[0] === "string" || path.length === 0 ? { path } : undefined;
  const [step, field, ...rest] = path;
  if (root !== "steps" || field !== "result" || !/^\d{1,9}$/.test(String(step))) return undefined;
  return { step: Number(step), path: rest };
}

export function writeReference({ step, path }: Reference): string {
  return `{{${writeResultPath(step === undefined ? ["inputs", ...path] : ["steps", String(step), "result", ...path])}}}`;
}

/** Every `{{` must open a reference, so that a mistyped one is never taken for text. */
export function parseText(text: string): Part[] {
  const parts: Part[] = [];
  let plain = "";
  let from = 0;
  for (;;) {
    opening.lastIndex = from;
    const at = opening.exec(text)?.index;
    plain += text.slice(from, at);
    if (at === undefined) return plain ? [...parts, plain] : parts;
    if (text.startsWith(literalBraces, at)) {
      plain += "{{";
      from = at + literalBraces.length;
      continue;
    }
    const ahead = text.slice(at, at + workflowLimits.referenceChars);
    const [whole, inside = ""] = enclosed.exec(ahead) ?? [];
    const reference = parseReference(inside);
    if (!whole || !reference) throw new MalformedReference(whole ?? ahead);
    if (plain) parts.push(plain);
    parts.push(reference);
    plain = "";
    from = at + whole.length;
  }
}

export const isReference = (part: Part): part is Reference => typeof part !== "string";

/** The reference, if the text is that and nothing else. */
export function soleReference([first, second]: Part[]): Reference | undefined {
  return second === undefined && typeof first === "object" ? first : undefined;
}

export const escapeText = (text: string) => text.replaceAll("{{", literalBraces);

/** Visits each string and each key that holds two opening braces. */
export function visitWired(root: Json, visit: (text: string, place: Place, isKey: boolean) => void): void {
  const place: (string | number)[] = [];
  function enter(key: string | number, item: Json | undefined): void {
    place.push(key);
    if (typeof key === "string" && key.includes("{{")) visit(key, [...place], true);
    walk(item);
    place.pop();
  }
  function walk(value: Json | undefined): void {
    if (typeof value === "string") {
      if (value.includes("{{")) visit(value, [...place], false);
    } else if (Array.isArray(value)) value.forEach((item, index) => enter(index, item));
    else if (isJsonObject(value)) for (const key of Object.keys(value)) enter(key, value[key]);
  }
  walk(root);
}

/** Replaces each string and each key that holds two opening braces. What has none is shared, not copied. */
export function mapWired(value: Json, replace: (text: string) => Json): Json {
  if (typeof value === "string") return value.includes("{{") ? replace(value) : value;
  if (Array.isArray(value)) {
    const items = value.map((item) => mapWired(item, replace));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isJsonObject(value)) return value;
  const [keys, items] = [Object.keys(value), Object.values(value)];
  const [newKeys, newItems] = [mapWired(keys, replace) as string[], mapWired(items, replace) as Json[]];
  if (newKeys === keys && newItems === items) return value;
  return Object.fromEntries(newKeys.map((key, index) => [key, newItems[index] as Json]));
}

/** For arguments that were checked when they were saved. */
export function referencesIn(value: Json): Reference[] {
  const found: Reference[] = [];
  visitWired(value, (text) => found.push(...parseText(text).filter(isReference)));
  return found;
}
