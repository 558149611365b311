import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import type { Place } from "@/server/platform/result-path";
import { wholeCharacterAt } from "@/server/platform/text";

/** One list, object or string that lost its end. */
export interface Cut {
  place: Place;
  unit: "items" | "keys" | "characters";
  kept: number;
  total: number;
}

// Past these, many scraps tell less than a few whole members.
const maxCutsSideBySide = 16;
const minShare = 24;

/** The length of a value's JSON, or some number past `limit` as soon as that is certain. */
export function sizeOf(value: Json, limit: number): number {
  if (typeof value === "string" && value.length > limit) return value.length;
  let size = 1;
  if (Array.isArray(value)) {
    for (const item of value) if ((size += sizeOf(item, limit - size) + 1) > limit) break;
  } else if (isJsonObject(value)) {
    for (const key of Object.keys(value))
      if ((size += sizeOf(key, limit) + sizeOf(value[key] as Json, limit - size) + 2) > limit) break;
  } else {
    return typeof value === "string" ? JSON.stringify(value).length : String(value).length;
  }
  return Math.max(size, 2);
}

/**
 * A part of `value` whose JSON is at most `budget` long, which must be 4 or more. Types and order stay. Lists, strings
 * and objects lose only their ends, and each loss is one of the `cuts`.
 */
export function cutToFit(value: Json, budget: number): { value: Json; cuts: Cut[] } {
  const cuts: Cut[] = [];

  function fit(item: Json, room: number, place: Place, allowedCuts: number): Json {
    if (sizeOf(item, room) <= room) return item;
    if (Array.isArray(item)) return fitList(item, room, place, allowedCuts);
    if (isJsonObject(item)) return fitObject(item, room, place, allowedCuts);
    // A part of a number would be another number.
    const text = typeof item === "string" ? fitText(item, room) : null;
    cuts.push({ place, unit: "characters", kept: text?.length ?? 0, total: String(item).length });
    return text;
  }

  function fitList(items: Json[], room: number, place: Place, allowedCuts: number): Json {
    const kept: Json[] = [];
    let left = room - 1;
    for (const item of items) {
      if ((left -= sizeOf(item, left) + 1) < 0) break;
      kept.push(item);
    }
    // An empty list would show nothing of the shape.
    if (kept.length === 0 && room - 2 >= minShare)
      kept.push(fit(items[0] as Json, room - 2, [...place, 0], allowedCuts));
    if (kept.length < items.length) cuts.push({ place, unit: "items", kept: kept.length, total: items.length });
    return kept;
  }

  function fitObject(object: JsonObject, room: number, place: Place, allowedCuts: number): Json {
    const keys = Object.keys(object);
    const shares = shareOut(object, keys, room, allowedCuts) ?? firstThatFit(object, keys, room);
    const allowedEach = Math.max(1, Math.floor(allowedCuts / shares.cutCount));
    const members = shares.rooms.map((share, index): [string, Json] => {
      const key = keys[index] as string;
      return [key, fit(object[key] as Json, share, [...place, key], allowedEach)];
    });
    if (members.length < keys.length) cuts.push({ place, unit: "keys", kept: members.length, total: keys.length });
    return Object.fromEntries(members);
  }

  return { value: fit(value, budget, [], maxCutsSideBySide), cuts };
}

/** The room for each of an object's first members. */
interface Shares {
  rooms: number[];
  cutCount: number;
}

/** Keeps every key, so that a total or a cursor outlives the list beside it. The large members share what is left. */
function shareOut(object: JsonObject, keys: string[], room: number, allowedCuts: number): Shares | undefined {
  let left = room - 1;
  for (const key of keys) if ((left -= sizeOf(key, left) + 2) < 0) return undefined;
  const sizes: number[] = [];
  // Bounds the measuring: past this, the members that are not cut can't fit.
  let measurable = (left + 1) * (allowedCuts + 1);
  for (const key of keys) {
    const size = Math.min(sizeOf(object[key] as Json, left), left + 1);
    if ((measurable -= size) < 0) return undefined;
    sizes.push(size);
  }
  let cutCount = keys.length;
  for (const size of sizes.toSorted((a, b) => a - b)) {
    if (size > left / cutCount) break;
    left -= size;
    cutCount--;
  }
  const share = Math.floor(left / cutCount);
  if (cutCount > allowedCuts || share < minShare) return undefined;
  return { rooms: sizes.map((size) => Math.min(size, share)), cutCount };
}

function firstThatFit(object: JsonObject, keys: string[], room: number): Shares {
  const rooms: number[] = [];
  let left = room - 1;
  for (const key of keys) {
    left -= sizeOf(key, left) + 2;
    const size = sizeOf(object[key] as Json, left);
    if (size > left) break;
    rooms.push(size);
    left -= size;
  }
  return { rooms: rooms.length === 0 && left >= minShare ? [left] : rooms, cutCount: 1 };
}

function fitText(text: string, room: number): string {
  const upTo = (length: number) => text.slice(0, wholeCharacterAt(text, length));
  // Escapes make the JSON longer than the text, by up to six times.
  let [fits, tooLong] = [0, room - 1];
  for (let length = room - 2; length > fits; length = (fits + tooLong) >> 1) {
    if (stringifyJson(upTo(length)).length <= room) fits = length;
    else tooLong = length;
  }
  return upTo(fits);
}
