import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, parseJson, type Json } from "@/server/platform/json";
import { requireRoomFor } from "@/server/platform/json-room";

/** Masking takes up to 0.35 s a megabyte, so a larger reply is left to a worker thread. */
export const maxInlineBytes = 64 * 1024;

export const fitsInline = (value: unknown) => roomAfter(value, maxInlineBytes) >= 0;

/** What is left of `room` after about a value's size. It stops counting below zero. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === "string") return room - value.length - 2;
  let left = room - 2;
  if (Array.isArray(value)) {
    for (const item of value) if ((left = roomAfter(item, left)) < 0) break;
  } else if (isJsonObject(value)) {
    for (const key in value) if ((left = roomAfter(value[key], left - key.length)) < 0) break;
  }
  return left;
}

// Most prose is ruled out here, which spares it the cost of an exception.
const mayBeJson = /^\s*[{["\dtfn-]/;

/** An upstream's text as a value: parsed if it is JSON, else as it came. */
export function readPayload(text: string): Json {
  if (!mayBeJson.test(text)) return text;
  try {
    requireRoomFor(text);
    return parseJson(text);
  } catch (error) {
    // Nesting is counted before the syntax is read, and prose or a coloured log can open any number of brackets.
    if (!(error instanceof ToolgateError) || !mayBeContainer(text)) return text;
    throw new ToolgateError(
      error.code,
      `The upstream's reply can't be passed on. ${error.message}`,
      { sent: true },
      { fault: "upstream" },
    );
  }
}

function mayBeContainer(text: string): boolean {
  if (!/[\]}]/.test(text.trimEnd().slice(-1))) return false;
  try {
    requireRoomFor(text);
    return typeof JSON.parse(text) === "object";
  } catch (error) {
    return error instanceof ToolgateError;
  }
}
