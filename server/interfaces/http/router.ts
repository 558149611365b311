import type { IncomingMessage, ServerResponse } from "node:http";
import { readToken } from "@/server/core/apps/signed-tokens";
import { callbackPath } from "@/server/core/connections/oauth-app";
import type { Core } from "@/server/core/core";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { serveConnectionCallback } from "../connections/serve-callback";
import { dashboardHandler } from "../dashboard/serve-dashboard";
import { filesPrefix, serveFiles } from "../dashboard/serve-files";
import { serveGuide } from "../guide/serve-guide";
import { serveMcp } from "../mcp/serve-mcp";
import { isMcpPath, isOAuthPath } from "../oauth/addresses";
import { signInChallenge } from "../oauth/challenge";
import { serveRest } from "../rest/serve-rest";
import { serveScim } from "../scim/serve-scim";
import { serveSso, ssoPaths } from "../sso/serve-sso";
import { serveStripeWebhook, stripeWebhookPath } from "../stripe/serve-stripe";
import { serveTrpc, trpcPrefix } from "../trpc/serve-trpc";
import { keyIn } from "./identify";
import { sendFailure } from "./messages";
import { isRestPath, isScimPath } from "./paths";
import { noteForwarding } from "./sender";
import { metricsPath, serveMetrics } from "./serve-metrics";
import { siteGuard } from "./site-guard";
import { afterWrongKey, afterWrongSecret, throttle } from "./throttles";
import { watchRequests } from "./visits";

/** Never rejects. */
export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** The machine interfaces are answered here, since a pass through Next.js would cost more than a whole call. */
export function createRouter(core: Core, options: { isDevelopment: boolean }): RequestHandler {
  watchRequests(core.telemetry);
  const site = siteGuard(core.publicUrl);
  const serveDashboard = dashboardHandler(core, options);

  function route(request: IncomingMessage, response: ServerResponse): Promise<void> | void {
    const { url = "/" } = request;
    const queryStart = url.indexOf("?");
    const [path, query] = queryStart === -1 ? [url, ""] : [url.slice(0, queryStart), url.slice(queryStart + 1)];
    noteForwarding(core.trustedProxies, request);
    // A scraper comes under any host name.
    if (path === metricsPath) return serveMetrics(core.telemetry, request, response);
    site.checkHost(request);
    if (isOAuthPath(path)) {
      // Loaded on first use, since its library costs 10 MB that a gateway with only keys never needs.
      return import("../oauth/serve-oauth").then(({ serveOAuth }) => serveOAuth(core, request, response, path, query));
    }
    site.checkOrigin(request);
    if (isMcpPath(path)) return serveMcp(core, request, response, query);
    if (isRestPath(path)) return serveRest(core, request, response, path, query);
    if (path.startsWith(`${trpcPrefix}/`)) return serveTrpc(core, request, response, path);
    if (path.startsWith(`${filesPrefix}/`)) return serveFiles(core, request, response, path, query);
    if (path === callbackPath) return serveConnectionCallback(core, request, response, query);
    if (ssoPaths.includes(path)) return serveSso(core, request, response, path, query);
    if (isScimPath(path)) return serveScim(core, request, response, path, query);
    if (path === stripeWebhookPath) {
      return serveStripeWebhook(core, request, response).catch((thrown: unknown) => {
        const failure = toToolgateError(thrown);
        throw failure.fault === "caller" ? afterWrongSecret(request, failure) : failure;
      });
    }
    // No page has such a name.
    if (/^\/\.well-known\/|^\/\w+\.(md|txt)$/.test(path)) throttle("requests for public documents", request);
    if (serveGuide(core.publicUrl, request, response, path)) return;
    return serveDashboard(request, response);
  }

  return async (request, response) => {
    try {
      await route(request, response);
    } catch (thrown) {
      const failure = toToolgateError(thrown);
      const guess = failure.code === "UNAUTHENTICATED" && unknownKeyOf(core, request);
      const error = (guess ? afterWrongKey(request, guess, failure) : failure).toJSON();
      if (response.headersSent) return void response.destroy();
      const canSignIn = error.code === "UNAUTHENTICATED" && /^\/(mcp|api\/v1)/.test(request.url ?? "");
      sendFailure(response, error, { error }, canSignIn ? signInChallenge(core, request) : undefined);
    }
  };
}

/** No key, or a real one that has lapsed, is no guess, and its sender needs the 401 to know that it must sign in. */
function unknownKeyOf({ callers, keyring }: Core, request: IncomingMessage): string | undefined {
  const key = keyIn(request);
  return key && !callers.wasIssued(key) && !readToken(keyring, "access", key) ? key : undefined;
}
