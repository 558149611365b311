import { randomUUID } from "node:crypto";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import type { FieldBinding } from "../binding";
import { isJsonType } from "../media-type";
import { toText, unsendable } from "./argument-text";
import { decodeFile } from "./decode-file";
import { itemsOf, joinPairs, toPairs, verbatim, type Escape, type Pair } from "./styles";

interface Part {
  name: string;
  content: string | Buffer;
  mediaType?: string;
  filename?: string;
}

export function encodeUrlForm(form: JsonObject, fields: FieldBinding[]): string {
  return joinPairs(partsOf(form, fields, encodeURIComponent).map(({ name, content }): Pair => [name, String(content)]));
}

/** Written here because `FormData` rewrites line ends in text, and can't give a text part a media type. */
export function encodeMultipart(form: JsonObject, fields: FieldBinding[]): { body: Buffer; mediaType: string } {
  const boundary = `toolgate-${randomUUID()}`;
  const chunks = partsOf(form, fields, verbatim).flatMap(({ name, content, mediaType, filename }) => {
    const file = filename === undefined ? "" : `; filename=${quoted(filename, name)}`;
    const type = mediaType === undefined ? "" : `Content-Type: ${mediaType}\r\n`;
    return [
      `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name, name)}${file}\r\n${type}\r\n`,
      content,
      "\r\n",
    ];
  });
  const buffers = [...chunks, `--${boundary}--\r\n`].map((chunk) =>
    typeof chunk === "string" ? Buffer.from(chunk) : chunk,
  );
  return { body: Buffer.concat(buffers), mediaType: `multipart/form-data; boundary=${boundary}` };
}

function quoted(name: string, argument: string): string {
  if (!/["\\\p{Cc}]/u.test(name)) return `"${toText(name, argument)}"`;
  throw unsendable(argument, "has a name with a quote, a backslash or a control character, which a part can't have");
}

function partsOf(form: JsonObject, fields: FieldBinding[], escape: Escape): Part[] {
  return Object.entries(form).flatMap(([key, value]): Part[] => {
    const name = toText(key, key);
    const field = fields.find((each) => each.name === name) ?? { name };
    if (!field.serialization) {
      const items = Array.isArray(value) ? itemsOf(value, name) : value === null ? [] : [value];
      return items.map((item) => partOf(field, item, escape));
    }
    return toPairs({ ...field.serialization, name, argument: name }, value, escape).map(([partName, content]) => {
      if (partName === name || !Object.hasOwn(form, partName)) return { name: partName, content };
      throw unsendable(name, `has the key "${partName}", which would set another field`);
    });
  });
}

function partOf({ name, mediaType, isFile }: FieldBinding, value: Json, escape: Escape): Part {
  if (isFile && typeof value === "string") {
    const file = decodeFile(value, name);
    const fileType = file.mediaType ?? mediaType ?? "application/octet-stream";
    return { name, content: file.bytes, mediaType: fileType, filename: file.name ?? name };
  }
  const isJson = mediaType ? isJsonType(mediaType) : false;
  if (isJson || Array.isArray(value) || isJsonObject(value)) {
    return { name, content: escape(stringifyJson(value)), mediaType: isJson ? mediaType : "application/json" };
  }
  return { name, content: escape(toText(value, name)), mediaType };
}
