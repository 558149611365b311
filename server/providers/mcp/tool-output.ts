import { isDeepStrictEqual } from "node:util";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { readBodyBytes, statementOf, statusInWords } from "../failure-words";
import { diagnoseStatement, isLimit, limitFailure, wholeSeconds } from "../http-failure";
import { readPayload } from "../payload";
import type { Attachment, ToolOutput } from "../provider";
import { demandAmong, demandFailure } from "../x402/demand";

/** `sent` is the call's arguments. */
export function toOutput({ content, structuredContent, isError, resultType }: JsonObject, sent?: Json): ToolOutput {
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
    const text = texts.join("\n");
    const said = [text.length > readBodyBytes ? text : readPayload(text), structuredContent ?? null];
    const demand = demandAmong([structuredContent, ...said]);
    if (demand) throw demandFailure("The MCP server", demand);
    throw mcpFailure(text || "The tool failed and gave no text.", said, details, sent);
  }
  const output: ToolOutput = { result: structuredContent ?? payloadOf(texts) };
  if (attachments.length > 0) output.attachments = attachments;
  if (structuredContent !== undefined && structuredContent !== null) {
    const more = textsBeyond(structuredContent, texts);
    if (more.length > 0) output.extras = { upstream_text: more.join("\n") };
  }
  return output;
}

/** For a JSON-RPC response with no result. `sent` is the request's parameters. */
export function rpcFailure(error: Json | undefined, sent?: Json): ToolgateError {
  const { code, message, data } = isJsonObject(error) ? error : ({} as JsonObject);
  const text = `The MCP server refused: ${typeof message === "string" ? message : "it gave no reason"}`;
  if (error === undefined) return new ToolgateError("UPSTREAM_ERROR", text, { upstream_error: null, sent: true });
  const details = { upstream_error: error };
  const demand = demandAmong([data, isJsonObject(data) ? data.x402 : undefined]);
  if (demand) return demandFailure("The MCP server", demand, details);
  if (code === rpcErrorCodes.invalidParams) return new ToolgateError("UPSTREAM_ERROR", text, details, byCaller);
  return mcpFailure(text, error, details, sent);
}

const byCaller = { fault: "caller" } as const;

/** Most servers stand before an API and pass its failure on in words, so those are read as an HTTP reply is. */
function mcpFailure(text: string, said: Json, details: object, sent: Json | undefined): ToolgateError {
  const statement = statementOf(said);
  const diagnosis = diagnoseStatement(statusInWords(statement, sent), statement, sent);
  if (isLimit(diagnosis)) return limitFailure(`The MCP server answered (${text})`, diagnosis, details);
  // The SDKs answer bad arguments as a failed result.
  if (diagnosis.kind === "caller" || text.startsWith(`MCP error ${rpcErrorCodes.invalidParams}: Input validation`))
    return new ToolgateError("UPSTREAM_ERROR", text, { ...details }, byCaller);
  const { retryable, retryAfterSeconds } = diagnosis;
  const transient = retryable && { retry_after_seconds: wholeSeconds(retryAfterSeconds), sent: true };
  return new ToolgateError("UPSTREAM_ERROR", text, { ...details, ...transient }, { retryable });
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
