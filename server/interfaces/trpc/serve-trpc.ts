import type { IncomingMessage, ServerResponse } from "node:http";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import type { Core } from "@/server/core/core";
import { operationsByName } from "@/server/core/operations/all-operations";
import type { Origin } from "@/server/core/operations/operation";
import type { PublicContext } from "@/server/core/operations/public-operation";
import { requestLimitOf } from "@/server/core/operations/run-operation";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { findSession } from "../dashboard/session-cookie";
import { originOf, readWithSender } from "../http/identify";
import { liftDocument, mayHoldLargeDocument, type Lifted } from "../http/lift-document";
import { methodNotAllowed } from "../http/messages";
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
  // A form on another site can't send this type without asking first.
  if (method === "POST" && !headers["content-type"]?.startsWith("application/json")) {
    throw new ToolgateError("INVALID_ARGUMENTS", "The request's content type must be application/json.");
  }
  const operation = operationsByName.get(path.slice(trpcPrefix.length + 1));
  const { sender: context, body: bytes } = await readWithSender(
    request,
    () => contextOf(core, originOf(request, "dashboard"), headers.cookie),
    ({ caller }) => (caller && operation ? requestLimitOf(caller, operation) : limits.signedOutRequestBytes),
  );
  const { body: rest, spec }: Lifted = mayHoldLargeDocument(operation, bytes)
    ? await liftDocument({ body: bytes, isQuoted: true })
    : { body: bytes };
  const body = method === "POST" ? (rest as Uint8Array<ArrayBuffer>) : undefined;

  const json = { "content-type": "application/json" };
  const reply = await answer(new Request(new URL(url, core.publicUrl), { method, body, headers: json }), {
    ...context,
    spec,
  });
  response.writeHead(reply.status, { ...json, "cache-control": "no-store" }).end(await reply.text());
}
