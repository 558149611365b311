import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { decode } from "../../openapi/call/read-reply";
import { essenceOf, isTextType } from "../../openapi/media-type";
import type { ToolOutput } from "../../provider";
import { pick, type Shape } from "../shape";
import { fileOutput } from "./file-output";

type Members = Record<string, Json | undefined>;

/** Without the members that have no value. */
export function compact(members: Members): JsonObject {
  return Object.fromEntries(Object.entries(members).filter((entry): entry is [string, Json] => entry[1] !== undefined));
}

/** What `shape` keeps of `value`, with more members after it. */
export function pickWith(value: Json, shape: Shape, more: Members): JsonObject {
  const picked = pick(value, shape);
  return compact({ ...(isJsonObject(picked) && picked), ...more });
}

export const unlessEmpty = <Item>(list: Item[]) => (list.length > 0 ? list : undefined);

/** A file as `text` if it is text, and else with its exact bytes as an attachment. */
export function showFile(about: Members, bytes: Buffer, mediaType: string): ToolOutput {
  const text = isTextType(mediaType) ? decode(bytes, mediaType) : undefined;
  if (text === undefined) return fileOutput(compact(about), bytes, mediaType);
  return { result: compact({ ...about, media_type: essenceOf(mediaType), size_bytes: bytes.length, text }) };
}
