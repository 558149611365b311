import { isUtf8 } from "node:buffer";
import type { Json, JsonObject } from "@/server/platform/json";
import { decode } from "../../openapi/call/read-reply";
import type { Api } from "../api";
import { at, listAt, textAt } from "../shape";
import { htmlToText } from "./html-text";
import { compact, unlessEmpty } from "./results";
import { isoTime } from "./times";

// Gmail gives a message as a tree of MIME parts. These turn it into what its reader sees.

export function headerOf(part: Json | undefined, name: string): string | undefined {
  const named = listAt(part, "headers").filter((header) => textAt(header, "name")?.toLowerCase() === name);
  return unlessEmpty(named.map((header) => textAt(header, "value")))?.join(", ");
}

export const summaryHeaders = ["From", "To", "Cc", "Subject"];

function envelopeOf(message: Json): JsonObject {
  const header = (name: string) => headerOf(at(message, "payload"), name);
  return compact({
    id: at(message, "id"),
    thread_id: at(message, "threadId"),
    date: isoTime(Number(textAt(message, "internalDate"))),
    ...{ from: header("from"), reply_to: header("reply-to"), to: header("to"), cc: header("cc"), bcc: header("bcc") },
    subject: header("subject"),
    label_ids: at(message, "labelIds"),
  });
}

export async function summarizeMessage(api: Api, message: Json): Promise<JsonObject> {
  const snippet = textAt(message, "snippet");
  return compact({ ...envelopeOf(message), snippet: snippet && (await htmlToText(snippet, "words", api.deadline)) });
}

export async function readMessage(api: Api, message: Json): Promise<JsonObject> {
  const payload = at(message, "payload") ?? null;
  const texts: string[] = [];
  const unread: Json[] = [];
  for (const part of bodyPartsOf(payload)) {
    const text = decodeText(await bytesOf(api, message, part), headerOf(part, "content-type"));
    const plain = typeOf(part) === "text/html" ? await htmlToText(text, "message", api.deadline) : text;
    if (plain === undefined) unread.push(part);
    else texts.push(plain.replaceAll("\r\n", "\n").trim());
  }
  const attachments = [...filesOf(payload), ...unread].map((part) =>
    compact({
      part_id: at(part, "partId"),
      filename: textAt(part, "filename") || undefined,
      media_type: typeOf(part),
      size_bytes: at(part, "body.size"),
    }),
  );
  return compact({
    ...envelopeOf(message),
    body: texts.join("\n\n"),
    warning: unread.length > 0 ? "Its HTML could not be read as text, and is listed as an attachment." : undefined,
    attachments: unlessEmpty(attachments),
  });
}

export const typeOf = (part: Json) => textAt(part, "mimeType")?.toLowerCase() ?? "application/octet-stream";
const childrenOf = (part: Json) => listAt(part, "parts");
const hasName = (part: Json) => Boolean(textAt(part, "filename"));
const isText = (part: Json) => /^text\/(plain|html)$/.test(typeOf(part)) && !hasName(part);
const hasContent = (part: Json) => Boolean(at(part, "body.data") ?? at(part, "body.attachmentId"));

export const partsOf = (part: Json): Json[] => [part, ...childrenOf(part).flatMap(partsOf)];

const filesOf = (payload: Json) => partsOf(payload).filter((part) => hasContent(part) && !isText(part));

/** The parts that make up the body, in order. Of alternatives it takes the first that has any, which is the plainest. */
function bodyPartsOf(part: Json): Json[] {
  if (isText(part)) return hasContent(part) ? [part] : [];
  const found = hasName(part) && hasContent(part) ? [] : childrenOf(part).map(bodyPartsOf);
  return typeOf(part) === "multipart/alternative" ? (found.find((parts) => !parts.every(isBlank)) ?? []) : found.flat();
}

function isBlank(part: Json): boolean {
  const data = textAt(part, "body.data");
  return data !== undefined && data.length < 100 && Buffer.from(data, "base64url").toString().trim() === "";
}

/** A large part, even of the body, has to be fetched by itself. */
export async function bytesOf(api: Api, message: Json, part: Json): Promise<Buffer> {
  const path = { message: textAt(message, "id"), id: textAt(part, "body.attachmentId") };
  const body = path.id
    ? await api.json("GET /users/me/messages/{message}/attachments/{id}", { path })
    : at(part, "body");
  return Buffer.from(textAt(body, "data") ?? "", "base64url");
}

const escape = 0x1b;

/** Gmail may have recoded a part as UTF-8 and left its header. ISO-2022 passes for UTF-8, but for its escapes. */
function decodeText(bytes: Buffer, mediaType?: string): string {
  if (isUtf8(bytes) && !bytes.includes(escape)) return bytes.toString();
  return decode(bytes, mediaType) ?? bytes.toString();
}
