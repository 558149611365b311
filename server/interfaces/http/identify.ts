import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { tokenPrefixes } from "@/server/core/apps/signed-tokens";
import type { Core } from "@/server/core/core";
import type { Caller } from "@/server/core/identity/caller";
import type { Origin } from "@/server/core/operations/operation";
import { ToolgateError } from "@/server/platform/errors";
import { Cancellation, type CancelSignal } from "@/server/platform/outbound/cancellation";
import type { TraceContext } from "@/server/platform/outbound/exchange";
import { readBody } from "./messages";
import { addressOf } from "./sender";
import { visitOf } from "./visits";

export const bearerOf = ({ headers }: Pick<IncomingMessage, "headers">) =>
  /^bearer\s+(.+)$/i.exec(headers.authorization ?? "")?.[1];

/** Unchecked. */
export const keyIn = (request: IncomingMessage) =>
  bearerOf(request) ?? (request.headers["x-api-key"] as string | undefined);

/** Who last proved themselves on a connection, by which header, and as of which `tenants.mark`. */
const lastSenders = new WeakMap<Socket, { credential: string; caller: Caller; mark: number }>();

/** A key or an access token, in either header and never in the address, on every interface that takes keys. */
export async function authenticateKey(core: Core, { headers, socket }: IncomingMessage): Promise<Caller> {
  const { authorization, "x-api-key": named } = headers;
  const credential = authorization && named ? undefined : (authorization ?? (named && `Bearer ${String(named)}`));
  // A client sends the same key with each request, and hashing it and looking it up is a twentieth of a call.
  const last = lastSenders.get(socket);
  if (last && credential && isSameText(credential, last.credential) && !isStale(core, last.caller, last.mark))
    return last.caller;
  const { mark } = core.tenants;
  const caller = await findCaller(core, headers);
  // A token lapses by itself, which `isStale` can't see.
  if (credential && !caller.key?.isToken) lastSenders.set(socket, { credential, caller, mark });
  return caller;
}

/** In constant time, since a proxy's connection carries many people's keys. */
function isSameText(given: string, expected: string): boolean {
  let difference = given.length ^ expected.length;
  for (let at = 0; at < given.length; at++) difference |= given.charCodeAt(at) ^ expected.charCodeAt(at);
  return difference === 0;
}

function findCaller(core: Core, headers: IncomingMessage["headers"]): Promise<Caller> {
  const bearer = bearerOf({ headers });
  const named = headers["x-api-key"] as string | undefined;
  if (bearer && named && bearer !== named) {
    throw new ToolgateError("UNAUTHENTICATED", "Authorization and X-API-Key hold different keys. Send one.");
  }
  const key = bearer ?? named;
  if (!key)
    throw new ToolgateError("UNAUTHENTICATED", "Send an API key as `Authorization: Bearer KEY` or `X-API-Key: KEY`.");
  return key.startsWith(tokenPrefixes.access) ? core.grants.accessTokens.callerOf(key) : core.callers.ofKey(key);
}

// A sender is checked before its body is read, so that a stranger can't upload one. It can then hold the body back
// for minutes, and must not keep the rights that it had meanwhile.

/** Whether a key's caller, found after `tenants.mark` was taken, has to be found again. */
export function isStale(core: Core, caller: Caller, mark: number): boolean {
  const expiresAt = caller.key?.expiresAt;
  return core.tenants.mayHaveChangedSince(mark) || (!!expiresAt && expiresAt.getTime() <= Date.now());
}

/** The body, and its sender as of its arrival. For sessions and tokens, which no cache vouches for. */
export async function readWithSender<Sender>(
  request: IncomingMessage,
  authenticate: () => Promise<Sender>,
  maxBytesOf: (sender: Sender) => number,
): Promise<{ sender: Sender; body: Buffer }> {
  const sender = await authenticate();
  const hadArrived = request.complete;
  const body = await readBody(request, maxBytesOf(sender));
  return { sender: hadArrived ? sender : await authenticate(), body };
}

export function originOf(request: IncomingMessage, channel: Origin["channel"]): Origin {
  const { headers, socket } = request;
  const signal = channel === "mcp" ? undefined : hangUpOf(socket);
  const [client, sourceAddress] = [headers["user-agent"], addressOf(request)];
  return { channel, client, sourceAddress, signal, traceParent: traceParentIn(headers), visit: visitOf(request) };
}

/** Of a request's headers, or an MCP request's `_meta`. */
export function traceParentIn({ traceparent, tracestate }: Record<string, unknown>): TraceContext | undefined {
  if (typeof traceparent !== "string") return undefined;
  return typeof tracestate === "string" ? { traceparent, tracestate } : { traceparent };
}

const hangUps = new WeakMap<Socket, Cancellation>();

/** Aborts when the client has gone. A connection has one for all of its requests, so a call pays for no listener. */
export function hangUpOf(socket: Socket): CancelSignal {
  const known = hangUps.get(socket);
  if (known) return known;
  const hangUp = new Cancellation();
  if (socket.destroyed) hangUp.abort();
  hangUps.set(
    socket.once("close", () => hangUp.abort()),
    hangUp,
  );
  return hangUp;
}
