import { withoutHopHeaders } from "@/server/platform/hop-headers";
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
function decode(body: Buffer, mediaType = ""): string | undefined {
  const charset = /;\s*charset="?(?!utf-?8)([\w:.-]+)/i.exec(mediaType)?.[1];
  try {
    return (charset ? new TextDecoder(charset, { fatal: true }) : utf8).decode(body);
  } catch {
    return undefined;
  }
}
