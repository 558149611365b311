import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Core } from "@/server/core/core";
import { callerOfSession } from "@/server/core/identity/sessions";
import { idField, lineField } from "@/server/core/operations/fields";
import { beginAuthorization, finishAuthorization } from "@/server/core/sso/authorization";
import { linkIdentity } from "@/server/core/sso/identities";
import { findOriginToReturnTo, newState } from "@/server/core/sso/loopback-return";
import { callbackPath } from "@/server/core/sso/provider-client";
import { requireProvider } from "@/server/core/sso/provider-operations";
import { signInThrough } from "@/server/core/sso/sign-in";
import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { sessionTokenIn } from "../dashboard/session-cookie";
import { throttleVisitor } from "../dashboard/throttle-visitor";
import { methodNotAllowed } from "../http/messages";
import { addressOf } from "../http/sender";
import * as cookies from "./flow-cookies";

const startPath = "/api/sso/start";
export const ssoPaths = [startPath, callbackPath];

interface Redirect {
  to: string;
  cookies: string[];
}

export async function serveSso(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  query: string,
): Promise<void> {
  if (request.method !== "GET") throw methodNotAllowed(request, ["GET"]);
  await throttleVisitor(core, "sign-in steps", request);
  const redirect = await (path === startPath ? start : callback)(core, request, query);
  response.writeHead(303, { location: redirect.to, "set-cookie": redirect.cookies, "cache-control": "no-store" }).end();
}

const refused = (message: string) => new ToolgateError("UNAUTHENTICATED", message);

/** Back to the page that the person came from. */
function failure(
  core: Core,
  error: unknown,
  { next, invitation, linkingSession }: Partial<cookies.Intent> = {},
): Redirect {
  const page = linkingSession ? "/account" : invitation ? "/join" : "/sign-in";
  const query = new URLSearchParams({ ...(invitation ? { token: invitation } : next && { next }), sso: "failed" });
  return {
    to: `${page}?${query.toString()}`,
    cookies: [cookies.failureCookie(core, "sso", toToolgateError(error).message)],
  };
}

const startQuery = z.object({
  provider: idField,
  // It has to fit in a cookie.
  next: lineField(2000)
    .refine((path) => Buffer.byteLength(path) <= 2000)
    .optional(),
  invitation: lineField(200).optional(),
  link: z.literal("1").optional(),
});

async function start(core: Core, { headers }: IncomingMessage, query: string): Promise<Redirect> {
  const asked = startQuery.safeParse(Object.fromEntries(new URLSearchParams(query))).data;
  if (!asked) return failure(core, refused("That sign-in link is malformed or too long. Start again here."));
  const { provider: providerId, next, invitation, link } = asked;
  const linkingSession = link && digest(sessionTokenIn(core, headers.cookie) ?? "");
  const intent = link ? { providerId, linkingSession } : { providerId, next, invitation };
  try {
    if (link) {
      // Another site could first sign the browser in at the provider as someone else.
      if ((headers["sec-fetch-site"] ?? "same-origin") !== "same-origin")
        throw refused("Start linking from this page.");
      await requireLinkingAccount(core, headers.cookie, intent);
    }
    const provider = await requireProvider(core.database.client, providerId);
    const { url, checks } = await beginAuthorization(core, provider, newState(core, headers.host));
    return { to: url.href, cookies: [cookies.flowCookie(core, { ...intent, ...checks })] };
  } catch (error) {
    return failure(core, error, intent);
  }
}

async function requireLinkingAccount(core: Core, cookie: string | undefined, intent: cookies.Intent): Promise<string> {
  const token = sessionTokenIn(core, cookie) ?? "";
  const caller = digest(token) === intent.linkingSession ? await callerOfSession(core, token) : undefined;
  if (!caller?.member.accountId) throw refused("The session that began linking has ended. Sign in and link again.");
  return caller.member.accountId;
}

async function callback(core: Core, request: IncomingMessage, query: string): Promise<Redirect> {
  const { host, cookie } = request.headers;
  const state = new URLSearchParams(query).get("state");
  const origin = findOriginToReturnTo(core, state, host);
  if (origin) return { to: `${origin}${callbackPath}?${query}`, cookies: [] };

  const flow = cookies.readFlow(core, cookie);
  if (flow?.state !== state) {
    const message = `This sign-in took over ${cookies.flowLifetimeMinutes} minutes, or began in another tab or browser, or not at ${core.publicUrl}. Try again.`;
    return failure(core, refused(message), flow);
  }
  const outcome = await finish(core, request, flow, query).catch((error: unknown) => failure(core, error, flow));
  return { ...outcome, cookies: [...outcome.cookies, cookies.spentFlowCookie(core)] };
}

async function finish(core: Core, request: IncomingMessage, flow: cookies.Flow, query: string): Promise<Redirect> {
  const sourceAddress = addressOf(request);
  const provider = await requireProvider(core.database.client, flow.providerId);
  const person = await finishAuthorization(core, provider, flow, query);
  if (flow.linkingSession) {
    const accountId = await requireLinkingAccount(core, request.headers.cookie, flow);
    await linkIdentity(core, provider, person, { accountId, sourceAddress });
    return { to: "/account", cookies: [] };
  }
  const token = await signInThrough(core, provider, person, { invitation: flow.invitation, sourceAddress });
  // The sign-in page sends a signed-in person on, and only to a page of this site.
  const to = flow.next ? `/sign-in?${new URLSearchParams({ next: flow.next }).toString()}` : "/";
  return { to, cookies: [cookies.sessionCookie(core, token)] };
}
