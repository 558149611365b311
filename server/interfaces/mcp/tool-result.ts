import { isSpecType, type CallToolResult, type ContentBlock } from "@modelcontextprotocol/server";
import type { Outcome } from "@/server/core/operations/run-operation";
import { isJsonObject, stringifyJson, type JsonObject } from "@/server/platform/json";

/** The JSON that REST returns comes first. Attachments follow as blocks, and leave only their outline in the JSON. */
export function toToolResult({ body, error }: Outcome): CallToolResult {
  const { attachments } = body as { attachments?: JsonObject[] };
  // A malformed block would make the client refuse the whole result, so it stays in the JSON.
  const blocks = attachments?.filter((block): boolean => isSpecType.ContentBlock(block)) ?? [];
  const outlined = attachments
    ? { ...body, attachments: attachments.map((block) => (blocks.includes(block) ? outline(block) : block)) }
    : body;
  const content = [{ type: "text", text: stringifyJson(outlined) }, ...blocks] as ContentBlock[];
  return error ? { content, isError: true } : { content };
}

function outline({ data: _data, ...block }: JsonObject): JsonObject {
  if (!isJsonObject(block.resource)) return block;
  const { blob: _blob, text: _text, ...resource } = block.resource;
  return { ...block, resource };
}
