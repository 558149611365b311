import { edgesOf, joinChunks } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { readPayload } from "../payload";
import { rpcFailure } from "./tool-output";

/** A large response, of which only the id is known. */
export class UnreadResponse {
  constructor(
    readonly id: Json | undefined,
    readonly chunks: Buffer[],
  ) {}
}

export type RpcResponse = JsonObject | UnreadResponse;

const utf8 = new TextDecoder();
const edgeBytes = 256;
const member = String.raw`\s*"(?:jsonrpc|id)"\s*:\s*(?:"[\w.-]*"|\d+|null)\s*`;
const opening = new RegExp(String.raw`^\s*\{((?:${member},)*)\s*"(?:result|error)"\s*:\s*\{`);
const closing = new RegExp(String.raw`\}\s*((?:,${member})*)\}\s*$`);

/**
 * Tells a large response by its two ends: in JSON, what stands before its one large member and after it can only be
 * members of the message itself. Any other large message comes back as text.
 */
export function leaveUnread(chunks: Buffer[]): UnreadResponse | string {
  const [head, tail] = edgesOf(chunks, edgeBytes).map((edge) => utf8.decode(edge)) as [string, string];
  const [before, after] = [opening.exec(head)?.[1], closing.exec(tail)?.[1]];
  const envelope = before === undefined || after === undefined ? null : readPayload(`{${before}"":0${after}}`);
  if (isJsonObject(envelope) && envelope.id !== undefined) return new UnreadResponse(envelope.id, chunks);
  return utf8.decode(joinChunks(chunks));
}

export function readResponse(bytes: Buffer): JsonObject {
  const response = readPayload(utf8.decode(bytes));
  if (isJsonObject(response)) return response;
  throw new ToolgateError("UPSTREAM_ERROR", "The MCP server's answer is not valid JSON.", { sent: true });
}

/** Throws the server's refusal. `sent` is the request's parameters. */
export function resultOf(response: RpcResponse, sent?: Json): JsonObject {
  const { result, error } = response instanceof UnreadResponse ? readResponse(joinChunks(response.chunks)) : response;
  if (isJsonObject(result)) return result;
  throw rpcFailure(error, sent);
}
