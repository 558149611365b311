import type { JsonObject } from "@/server/platform/json";
import { readReply } from "../../openapi/call/read-reply";
import type { ToolOutput } from "../../provider";

/** `result`, with bytes that are no text as its attachment. */
export function fileOutput(result: JsonObject, body: Buffer, mediaType: string): ToolOutput {
  const { attachments } = readReply({ status: 200, headers: { "content-type": mediaType }, body });
  return { result: { ...result, media_type: mediaType, size_bytes: body.length }, attachments };
}
