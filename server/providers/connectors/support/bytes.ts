import { isUtf8 } from "node:buffer";
import { z } from "zod";
import type { Json } from "@/server/platform/json";

/** Bytes in JSON: as text where they are text, and otherwise as base64. */
export type Bytes = string | { base64: string };

export const showBytes = (bytes: Buffer): Bytes =>
  isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString("base64") };

/** Names and values as an object, unless that would lose a name: one that is no text, or is repeated. */
export function showPairs(pairs: (Buffer | null)[][]): Json {
  const shown = pairs.map((pair) => pair.map((part) => part && showBytes(part)));
  const names = new Set(shown.map(([name]) => name).filter((name) => typeof name === "string"));
  return names.size === shown.length ? (Object.fromEntries(shown) as Json) : shown;
}

/** Up to `length` bytes. Text is cut between two characters, so that it stays text. */
export function startOf(bytes: Buffer, length: number): Buffer {
  const starts = [0, 1, 2, 3].map((less) => bytes.subarray(0, length - less));
  return starts.find((start) => isUtf8(start)) ?? bytes.subarray(0, length);
}

export const readBytes = (bytes: Bytes): Buffer =>
  typeof bytes === "string" ? Buffer.from(bytes) : Buffer.from(bytes.base64, "base64");

export const bytesField = z.union(
  [
    z.string().refine((text) => text.isWellFormed(), "holds half of a character. Give bytes as { base64 }"),
    z.strictObject({ base64: z.string().refine(isBase64, "must be base64, with its padding") }),
  ],
  "must be a string, or { base64 } for bytes. Write a number or JSON as a string",
);

// Node skips what it can't decode.
function isBase64(text: string): boolean {
  return Buffer.from(text, "base64").toString("base64") === text;
}
