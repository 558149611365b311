import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import type { BodyBinding } from "../binding";
import { covers, essenceOf } from "../media-type";
import { toText, unsendable, valueOf } from "./argument-text";
import { decodeFile } from "./decode-file";
import { encodeMultipart, encodeUrlForm } from "./encode-form";

export interface EncodedBody {
  body: string | Buffer;
  mediaType: string;
}

/** Answers nothing when an optional body is left out. */
export function encodeBody(binding: BodyBinding, args: JsonObject): EncodedBody | undefined {
  const given = bodyIn(args, binding);
  const value = binding.fixed ? { ...(given as JsonObject | undefined), ...binding.fixed } : given;
  if (value === undefined) return undefined;
  const { format } = binding;
  if (format.kind === "json") return { body: stringifyJson(value), mediaType: format.mediaType };
  if (value === null) return undefined;
  switch (format.kind) {
    case "text":
      return { body: toText(value, "body"), mediaType: format.mediaType };
    case "binary":
      return encodeBytes(toText(value, "body"), format.mediaTypes);
    case "form":
      return { body: encodeUrlForm(formOf(value), format.fields), mediaType: format.mediaType };
    case "multipart":
      return encodeMultipart(formOf(value), format.fields);
  }
}

function bodyIn(args: JsonObject, { besideArguments, required }: BodyBinding): Json | undefined {
  if (!besideArguments) return valueOf(args, "body");
  const properties = Object.entries(args).filter(([name]) => !besideArguments.includes(name));
  return properties.length > 0 || required ? Object.fromEntries(properties) : undefined;
}

function formOf(value: Json): JsonObject {
  if (isJsonObject(value)) return value;
  throw unsendable("body", "is sent as a form, so it must be an object");
}

function encodeBytes(text: string, ranges: string[]): EncodedBody {
  const file = decodeFile(text, "body");
  const mediaType =
    file.mediaType ?? ranges.find((range) => !essenceOf(range).includes("*")) ?? "application/octet-stream";
  if (ranges.some((range) => covers(range, mediaType))) return { body: file.bytes, mediaType };
  throw unsendable("body", `must be of the type ${ranges.join(" or ")}. Give it as data:<media type>;base64,<bytes>`);
}
