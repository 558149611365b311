import type { JsonObject } from "@/server/platform/json";
import { toAttachment } from "../../openapi/call/read-reply";
import { essenceOf } from "../../openapi/media-type";
import type { ToolOutput } from "../../provider";

/** `result`, with bytes that are no text as its attachment. */
export function fileOutput(result: JsonObject, body: Buffer, mediaType: string): ToolOutput {
  const attachments = [toAttachment(essenceOf(mediaType), body.toString("base64"))];
  return { result: { ...result, media_type: mediaType, size_bytes: body.length }, attachments };
}
