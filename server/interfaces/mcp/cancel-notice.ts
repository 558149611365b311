import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Core } from "@/server/core/core";
import type { RpcName } from "@/server/core/execution/rpc-requests";
import type { Caller } from "@/server/core/identity/caller";
import { isJsonObject, type Json } from "@/server/platform/json";
import { addressOf } from "../http/sender";

// Before the current revision, hanging up does not cancel: a client sends `notifications/cancelled` with the call's id.

const sessionHeader = "mcp-session-id";
// A name goes to other replicas in a short note.
const maxPartLength = 200;

export function rpcNameOf(caller: Caller, request: IncomingMessage, id: Json | undefined): RpcName | undefined {
  if (typeof id !== "number" && (typeof id !== "string" || id.length > maxPartLength)) return undefined;
  const { headers } = request;
  const session = headers[sessionHeader] as string | undefined;
  const keyId = caller.key?.id;
  if (!session) return { keyId, id, session: undefined, address: addressOf(request), agent: headers["user-agent"] };
  return session.length > maxPartLength ? undefined : { keyId, id, session };
}

/** Does our part of the two messages that cancelling takes. The SDK still answers them. */
export async function prepareCancelling(
  core: Core,
  caller: Caller,
  request: IncomingMessage,
  response: ServerResponse,
  message: Json,
): Promise<void> {
  if (!isJsonObject(message)) return;
  const { method, params } = message;
  // Nothing is kept under it. It only tells apart the ids of clients that share a key.
  if (method === "initialize") response.setHeader(sessionHeader, randomUUID());
  if (method !== "notifications/cancelled" || !isJsonObject(params)) return;
  const name = rpcNameOf(caller, request, params.requestId);
  if (name) await core.calls.rpcRequests.cancel(name);
}
