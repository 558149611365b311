import type { IncomingMessage, ServerResponse } from "node:http";
import { finishSignIn } from "@/server/core/connections/finish-sign-in";
import { callbackPath } from "@/server/core/connections/oauth-app";
import type { Core } from "@/server/core/core";
import { findOriginToReturnTo } from "@/server/core/sso/loopback-return";
import { sessionTokenIn } from "../dashboard/session-cookie";
import { throttleVisitor } from "../dashboard/throttle-visitor";
import { originOf } from "../http/identify";
import { methodNotAllowed } from "../http/messages";
import { failureCookie } from "../sso/flow-cookies";

/** Where a provider sends the browser back to. It always leads on to the Connections page. */
export async function serveConnectionCallback(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  query: string,
): Promise<void> {
  if (request.method !== "GET") throw methodNotAllowed(request, ["GET"]);
  await throttleVisitor(core, "sign-in steps", request);
  const { to, cookies } = await finish(core, request, query);
  const headers = {
    location: to,
    "set-cookie": cookies,
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
  };
  response.writeHead(303, headers).end();
}

async function finish(core: Core, request: IncomingMessage, query: string) {
  const { host, cookie } = request.headers;
  const answer = new URLSearchParams(query);
  const usedOrigin = findOriginToReturnTo(core, answer.get("state"), host);
  if (usedOrigin) return { to: `${usedOrigin}${callbackPath}?${query}`, cookies: [] };

  const origin = { ...originOf(request, "dashboard"), sessionToken: sessionTokenIn(core, cookie) };
  const { service, connectionId, failure } = await finishSignIn(core, origin, answer);
  const outcome = { ...(service && { service }), ...(failure ? { failed: "1" } : { connected: connectionId ?? "" }) };
  return {
    to: `/connections?${new URLSearchParams(outcome).toString()}`,
    cookies: failure ? [failureCookie(core, "connect", failure)] : [],
  };
}
