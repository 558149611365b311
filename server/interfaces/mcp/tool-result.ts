import { isSpecType, type CallToolResult, type ContentBlock } from "@modelcontextprotocol/server";
import type { Outcome } from "@/server/core/operations/run-operation";
import { ExactNumber, isJsonObject, mapLeaves, stringifyJson, type JsonObject } from "@/server/platform/json";
import { withPrefixedAdvice } from "./prefixed-advice";

/** The JSON that REST returns comes first. Attachments follow as blocks, and leave only their outline in the JSON. */
export function toToolResult({ body, error }: Outcome, prefix?: string): CallToolResult {
  const blocks: JsonObject[] = [];
  const answer = prefix ? withPrefixedAdvice(body, prefix) : body;
  const content = [{ type: "text", text: stringifyJson(withOutlines(answer, blocks)) }, ...blocks] as ContentBlock[];
  return error ? { content, isError: true } : { content };
}

/** Moves an answer's attachments to `blocks`, or those of each answer in a batch. */
function withOutlines(answer: { attachments?: JsonObject[]; results?: unknown }, blocks: JsonObject[]): object {
  const { attachments, results } = answer;
  if (Array.isArray(results))
    return { ...answer, results: results.map((one: unknown) => (isJsonObject(one) ? withOutlines(one, blocks) : one)) };
  const outlines = attachments?.map((attachment) => {
    const block = withPlainNumbers(attachment);
    // A malformed block would make the client refuse the whole result, so it stays in the JSON.
    if (!isBlock(block)) return attachment;
    blocks.push(block);
    return outline(attachment);
  });
  return outlines ? { ...answer, attachments: outlines } : answer;
}

const isBlock = (block: JsonObject): boolean => isSpecType.ContentBlock(block);

/** The SDK knows no other kind. The outline keeps their digits. */
function withPlainNumbers(block: JsonObject): JsonObject {
  return mapLeaves(block, (leaf) => (leaf instanceof ExactNumber ? Number(leaf.text) : leaf)) as JsonObject;
}

function outline({ data: _data, ...block }: JsonObject): JsonObject {
  if (!isJsonObject(block.resource)) return block;
  const { blob: _blob, text: _text, ...resource } = block.resource;
  return { ...block, resource };
}
