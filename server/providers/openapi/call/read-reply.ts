import type { Json } from "@/server/platform/json";
import type { OutboundReply } from "@/server/platform/outbound/exchange";
import { readPayload } from "../../payload";
import { isTextType } from "../media-type";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A successful reply as a result. What is not text comes back as its exact bytes. */
export function readReply({ headers, body }: OutboundReply): Json {
  if (body.length === 0) return null;
  const mediaType = headers["content-type"]?.toString();
  const text = mediaType === undefined || isTextType(mediaType) ? decode(body, mediaType) : undefined;
  if (text !== undefined) return readPayload(text);
  return {
    media_type: mediaType ?? "application/octet-stream",
    size_bytes: body.length,
    base64: body.toString("base64"),
  };
}

/** Answers nothing for bytes that are not the text that they claim to be. */
function decode(body: Buffer, mediaType = ""): string | undefined {
  const charset = /;\s*charset="?(?!utf-?8)([\w:.-]+)/i.exec(mediaType)?.[1];
  try {
    return (charset ? new TextDecoder(charset, { fatal: true }) : utf8).decode(body);
  } catch {
    return undefined;
  }
}
