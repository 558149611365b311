import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import type { Serialization, Style } from "../binding";
import { toText, unsendable } from "./argument-text";

export interface Styled extends Serialization {
  name: string;
  argument: string;
}

/** How a place keeps text from being read as its own syntax. */
export type Escape = (text: string) => string;
export const verbatim: Escape = (text) => text;

/** A name as it is meant, and a value that is already escaped. */
export type Pair = [name: string, value: string];

const delimiters: Partial<Record<Style, string>> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

/** For a query, a cookie or a form. */
export function toPairs(parameter: Styled, value: Json, escape: Escape): Pair[] {
  const { name, argument, style, explode } = parameter;
  const pair = (key: string, item: Json): Pair[] => (item === null ? [] : [[key, escape(toText(item, argument))]]);
  if (style === "json") return pair(name, stringifyJson(value));
  if (style === "deepObject") return leavesOf(name, value, argument).flatMap(([key, leaf]) => pair(key, leaf));
  if (Array.isArray(value) && explode) return itemsOf(value, argument).flatMap((item) => pair(name, item));
  if (isJsonObject(value) && explode) {
    return Object.entries(value).flatMap(([key, item]) =>
      (Array.isArray(item) ? itemsOf(item, argument) : [item]).flatMap((each) => pair(toText(key, argument), each)),
    );
  }
  return value === null ? [] : [[name, joined(parameter, value, escape, ",")]];
}

/** For a path or a header. */
export function toInlineText(parameter: Styled, value: Json, escape: Escape): string {
  const { style, explode } = parameter;
  if (style === "json") return escape(stringifyJson(value));
  if (style === "label") return `.${joined(parameter, value, escape, explode ? "." : ",")}`;
  if (style !== "matrix") return joined(parameter, value, escape, ",");
  const pairs = toPairs(parameter, value, escape);
  return pairs.map(([name, text]) => `;${escape(name)}${text && "="}${text}`).join("");
}

function joined({ argument, style, explode }: Styled, value: Json, escape: Escape, separator: string): string {
  if (!Array.isArray(value) && !isJsonObject(value)) return escape(toText(value, argument));
  const delimiter = delimiters[style] === undefined ? separator : escape(delimiters[style]);
  const piece = (item: Json): string => {
    const text = escape(toText(item, argument));
    if (!text.includes(delimiter)) return text;
    throw unsendable(argument, `has an item with "${delimiters[style] ?? separator}" in it, which separates its items`);
  };
  if (Array.isArray(value)) return itemsOf(value, argument).map(piece).join(delimiter);

  const entries = Object.entries(value).filter(([, item]) => item !== null);
  if (explode && entries.some(([key]) => escape(key.toWellFormed()).includes("="))) {
    throw unsendable(argument, 'has a key with "=" in it, which ends a key');
  }
  return entries.map(([key, item]) => piece(key) + (explode ? "=" : delimiter) + piece(item)).join(delimiter);
}

/** Lists are numbered, as `items[0][price]`, so that the properties of one item stay together. */
function leavesOf(name: string, value: Json, argument: string): [string, Json][] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [[name, value]];
  return Object.entries(Array.isArray(value) ? itemsOf(value, argument) : value).flatMap(([key, item]) => {
    if (!/^[^[\]]+$/.test(key)) throw unsendable(argument, "has a key that is empty or holds a square bracket");
    return leavesOf(`${name}[${toText(key, argument)}]`, item, argument);
  });
}

/** Leaving out a null item would move the ones after it. */
export function itemsOf(list: Json[], argument: string): Json[] {
  if (list.includes(null)) throw unsendable(argument, "has a null item, which only JSON can carry");
  return list;
}

export function joinPairs(pairs: Pair[]): string {
  return pairs.map(([name, value]) => `${encodeURIComponent(name)}=${value}`).join("&");
}
