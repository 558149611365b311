import { withoutHopHeaders } from "@/server/platform/hop-headers";
import type { OutboundReply } from "@/server/platform/outbound/exchange";
import { readPayload } from "../../payload";
import type { Attachment, ToolOutput } from "../../provider";
import { essenceOf, isTextType } from "../media-type";

const utf8 = new TextDecoder("utf-8", { fatal: true });

// A model's API refuses the whole request over an image of another type.
const shownImage = /^image\/(png|jpeg|gif|webp)$/;

/** A successful reply as a result. What is not text comes back as an attachment with its exact bytes. */
export function readReply({ headers, body }: OutboundReply): ToolOutput {
  if (body.length === 0) return { result: null };
  const declared = headers["content-type"]?.toString();
  const text = declared === undefined || isTextType(declared) ? decode(body, declared) : undefined;
  if (text !== undefined) return { result: readPayload(text) };
  const mediaType = declared ?? "application/octet-stream";
  return {
    result: { media_type: mediaType, size_bytes: body.length },
    attachments: [toAttachment(essenceOf(mediaType), body.toString("base64"))],
  };
}

export function toAttachment(mimeType: string, base64: string): Attachment {
  if (shownImage.test(mimeType)) return { type: "image", mimeType, data: base64 };
  if (mimeType.startsWith("audio/")) return { type: "audio", mimeType, data: base64 };
  return { type: "resource", resource: { uri: "toolgate://reply", mimeType, blob: base64 } };
}

/** The headers that are part of the answer: where a new thing or the next page is, and all that a HEAD has to say. */
export function readHeaders({ headers }: OutboundReply, method: string): Record<string, string> | undefined {
  const { location, link } = headers;
  if (method !== "HEAD" && location === undefined && link === undefined) return undefined;
  const told = method === "HEAD" ? withoutHopHeaders(headers) : { location, link };
  return Object.fromEntries(
    Object.entries(told)
      // A cookie may be a session that the service's credential opened.
      .filter(([name, value]) => value !== undefined && name !== "set-cookie")
      .map(([name, value]) => [name, [value].flat().join(", ")]),
  );
}

/** Answers nothing for bytes that are not the text that they claim to be. */
export function decode(body: Buffer, mediaType = ""): string | undefined {
  const charset = /;\s*charset="?(?!utf-?8)([\w:.-]+)/i.exec(mediaType)?.[1];
  try {
    return (charset ? new TextDecoder(charset, { fatal: true }) : utf8).decode(body);
  } catch {
    return undefined;
  }
}
