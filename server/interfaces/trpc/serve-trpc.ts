import type { IncomingMessage, ServerResponse } from "node:http";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import type { Core } from "@/server/core/core";
import { operationsByName } from "@/server/core/operations/all-operations";
import type { Origin } from "@/server/core/operations/operation";
import type { PublicContext } from "@/server/core/operations/public-operation";
import { requestLimitOf } from "@/server/core/operations/run-operation";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { jsonTextTransformer } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { findSession } from "../dashboard/session-cookie";
import { originOf, readWithSender } from "../http/identify";
import { liftDocument, mayHoldLargeDocument, type Lifted } from "../http/lift-document";
import { methodNotAllowed, sendFailure } from "../http/messages";
import { requireOwnPage } from "../http/site-guard";
import { throttle } from "../http/throttles";
import { appRouter, type TrpcContext } from "./router";

export const trpcPrefix = "/api/trpc";

async function contextOf(core: Core, origin: Origin, cookieHeader: string | undefined): Promise<PublicContext> {
  const { caller, sessionToken } = await findSession(core, cookieHeader);
  return { core, caller, origin: { ...origin, sessionToken } };
}

function answer(request: Request, context: TrpcContext): Promise<Response> {
  return fetchRequestHandler({
    endpoint: trpcPrefix,
    req: request,
    router: appRouter,
    allowBatching: false,
    allowMethodOverride: true,
    createContext: () => context,
  });
}

/** For server components. */
export async function queryTrpc(core: Core, url: string, cookie: string): Promise<{ status: number; body: string }> {
  const reply = await answer(
    new Request(new URL(url, core.publicUrl)),
    await contextOf(core, { channel: "dashboard" }, cookie),
  );
  return { status: reply.status, body: await reply.text() };
}

export async function serveTrpc(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
): Promise<void> {
  const { method, url = "", headers } = request;
  if (method !== "GET" && method !== "POST") throw methodNotAllowed(request, ["GET", "POST"]);
  requireOwnPage(request);
  // A form on another site can't send this type without asking first.
  if (method === "POST" && !headers["content-type"]?.startsWith("application/json")) {
    throw new ToolgateError("INVALID_ARGUMENTS", "The request's content type must be application/json.");
  }
  const received = await receive(core, request, path).catch(toToolgateError);
  if (received instanceof ToolgateError) {
    refuse(response, received.toJSON());
    return;
  }

  const json = { "content-type": "application/json" };
  const body = method === "POST" ? (received.body as Uint8Array<ArrayBuffer>) : undefined;
  const asked = new Request(new URL(url, core.publicUrl), { method, body, headers: json });
  const reply = await answer(asked, received.context);
  response.writeHead(reply.status, { ...json, "cache-control": "no-store", "x-content-type-options": "nosniff" });
  response.end(await reply.text());
}

async function receive(core: Core, request: IncomingMessage, path: string) {
  const operation = operationsByName.get(path.slice(trpcPrefix.length + 1));
  const { sender: context, body: bytes } = await readWithSender(
    request,
    () => contextOf(core, originOf(request, "dashboard"), request.headers.cookie),
    ({ caller }) => (caller && operation ? requestLimitOf(caller, operation) : limits.signedOutRequestBytes),
  );
  // An operation that needs a session is refused anyway, and a page needs that 401 to lead to the sign-in form.
  if (!context.caller && !operation) throttle("signed-out requests", request);
  const { body, spec }: Lifted = mayHoldLargeDocument(operation, bytes)
    ? await liftDocument({ body: bytes, isQuoted: true })
    : { body: bytes };
  return { body, context: { ...context, spec } };
}

/** In tRPC's own envelope, without which a page could only say that the server didn't answer. */
function refuse(response: ServerResponse, error: ErrorBody): void {
  const shape = { message: error.message, code: rpcErrorCodes.invalidRequest, data: { error } };
  sendFailure(response, error, { error: jsonTextTransformer.serialize(shape) });
}
