import type { IncomingHttpHeaders } from "node:http";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { currentRevision, handshakeRevisions, metaKeys } from "@/server/platform/mcp-protocol";

export interface PlainCall {
  id: string | number;
  name: string;
  args: JsonObject;
  isCurrentRevision: boolean;
  meta: JsonObject;
}

const empty: JsonObject = Object.freeze({});
const isId = (value: Json | undefined): value is string | number =>
  typeof value === "string" || Number.isInteger(value);
const hasOnly = (object: JsonObject, names: string[]) => Object.keys(object).every((name) => names.includes(name));

/** Recognizes a `tools/call` that the SDK would accept as it is. Anything unusual is left to the SDK. */
export function asPlainCall(headers: IncomingHttpHeaders, message: Json): PlainCall | undefined {
  const { accept = "", "content-type": mediaType = "" } = headers;
  if (!/^application\/json\s*(;|$)/i.test(mediaType)) return undefined;
  if (!accept.includes("application/json") || !accept.includes("text/event-stream")) return undefined;

  if (!isJsonObject(message) || !hasOnly(message, ["jsonrpc", "id", "method", "params"])) return undefined;
  const { jsonrpc, id, method, params } = message;
  if (jsonrpc !== "2.0" || !isId(id) || method !== "tools/call") return undefined;

  if (!isJsonObject(params) || !hasOnly(params, ["name", "arguments", "_meta"])) return undefined;
  const { name, arguments: args = empty, _meta: meta = empty } = params;
  if (typeof name !== "string" || !isJsonObject(args) || !isJsonObject(meta)) return undefined;
  if (metaKeys.logLevel in meta || ("progressToken" in meta && !isId(meta.progressToken))) return undefined;

  const isCurrentRevision = metaKeys.protocolVersion in meta;
  const isWellFormed = isCurrentRevision ? fitsCurrentRevision(headers, meta, name) : fitsHandshakeRevision(headers);
  return isWellFormed ? { id, name, args, isCurrentRevision, meta } : undefined;
}

function fitsHandshakeRevision(headers: IncomingHttpHeaders): boolean {
  const revision = headers["mcp-protocol-version"];
  return revision === undefined || handshakeRevisions.some((known) => known === revision);
}

function fitsCurrentRevision(headers: IncomingHttpHeaders, meta: JsonObject, name: string): boolean {
  return (
    meta[metaKeys.protocolVersion] === currentRevision &&
    headers["mcp-protocol-version"] === currentRevision &&
    headers["mcp-method"] === "tools/call" &&
    headers["mcp-name"] === name &&
    isJsonObject(meta[metaKeys.clientCapabilities]) &&
    (!(metaKeys.clientInfo in meta) || clientNamedIn(meta) !== undefined)
  );
}

/** Only the current revision names its client on each call. */
export function clientNamedIn(meta: Record<string, unknown> | undefined): string | undefined {
  const info = meta?.[metaKeys.clientInfo];
  if (!isJsonObject(info) || typeof info.name !== "string" || typeof info.version !== "string") return undefined;
  return `${info.name}/${info.version}`;
}
