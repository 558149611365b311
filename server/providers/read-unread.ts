import { readResponse, resultOf } from "./mcp/rpc-response";
import { toOutput } from "./mcp/tool-output";
import { readReply } from "./openapi/call/read-reply";
import type { ReplyFormat, ToolOutput } from "./provider";
import { readRelayedOutput } from "./relayed-reply";

/** What its provider would have answered or thrown, had the reply been small. */
export function readUnread(format: ReplyFormat, bytes: Buffer): ToolOutput {
  if (format.kind === "relayed") return readRelayedOutput(bytes);
  if (format.kind === "mcp") return toOutput(resultOf(readResponse(bytes), format.params), format.params.arguments);
  return { ...readReply({ ...format.head, body: bytes }), extras: format.extras };
}
