import { isDeepStrictEqual } from "node:util";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { readPayload } from "../payload";
import type { Attachment, ToolOutput } from "../provider";

export function toOutput({ content, structuredContent, isError, resultType }: JsonObject): ToolOutput {
  if (resultType !== undefined && resultType !== "complete") {
    throw new ToolgateError(
      "UPSTREAM_ERROR",
      "The tool asks for more input in mid-call, which Toolgate can't pass on.",
    );
  }
  const texts: string[] = [];
  const attachments: Attachment[] = [];
  for (const block of Array.isArray(content) ? content.filter(isJsonObject) : []) {
    if (block.type === "text" && typeof block.text === "string") texts.push(block.text);
    else attachments.push({ type: "unknown", ...block });
  }
  if (isError === true) {
    const details = { upstream_body: structuredContent, attachments: attachments.length > 0 ? attachments : undefined };
    throw new ToolgateError("UPSTREAM_ERROR", texts.join("\n") || "The tool failed and gave no text.", details);
  }
  const output: ToolOutput = { result: structuredContent ?? payloadOf(texts) };
  if (attachments.length > 0) output.attachments = attachments;
  if (structuredContent !== undefined && structuredContent !== null) {
    const more = textsBeyond(structuredContent, texts);
    if (more.length > 0) output.extras = { upstream_text: more.join("\n") };
  }
  return output;
}

/** Most servers repeat their structured content as text. Python's first wrap what is no object in `result`. */
function textsBeyond(structured: Json, texts: string[]): string[] {
  const wrapped = isJsonObject(structured) ? structured.result : undefined;
  return texts.filter((text, index) => {
    if (text === "") return false;
    const payload = readPayload(text);
    const originals = [structured, wrapped, Array.isArray(wrapped) ? wrapped[index] : undefined];
    return !originals.some((original) => text === original || isDeepStrictEqual(payload, original));
  });
}

function payloadOf(texts: string[]): Json {
  const payloads = texts.map(readPayload);
  return payloads.length > 1 ? payloads : (payloads[0] ?? null);
}
