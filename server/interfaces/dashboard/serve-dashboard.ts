import { randomBytes } from "node:crypto";
import type { Core } from "@/server/core/core";
import { addressOf } from "../http/sender";
import { startDashboardThread } from "./dashboard-thread";
import { addressHeader, gatewayCalls, gatewaySettings } from "./gateway-link";
import { contentSecurityPolicy, fixedHeaders } from "./page-headers";
import { startNext, type PageHandler } from "./start-next";
import { throttleVisitor } from "./throttle-visitor";

/** Scripts, styles and fonts, but no path that climbs out of their folder to a page. */
const isBuiltFile = (url = "") => url.startsWith("/_next/static/") && !/\/(\.|%2e)|\\/i.test(url);

/** Starts the dashboard when a page is first asked for, and again if it has stopped. */
export function dashboardHandler(core: Core, { isDevelopment }: { isDevelopment: boolean }): PageHandler {
  const [settings, calls] = [gatewaySettings(core), gatewayCalls(core)];
  const headers = fixedHeaders(core.publicUrl);
  let starting: Promise<PageHandler> | undefined;
  // Hot reloading needs the server's own sockets.
  const start = () =>
    isDevelopment
      ? startNext({ ...settings, ...calls }, true)
      : startDashboardThread(settings, calls, () => (starting = undefined));

  return async (request, response) => {
    const isFile = isBuiltFile(request.url);
    await throttleVisitor(core, isFile ? "requests for the dashboard's files" : "requests for pages", request);
    const servePage = await (starting ??= start());
    const nonce = randomBytes(16).toString("base64");
    const policy = contentSecurityPolicy(nonce, isDevelopment);
    request.headers = {
      // Next.js would believe these, whoever sent them.
      ...Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith("x-forwarded-"))),
      [addressHeader]: addressOf(request) ?? "",
      // A layout can't see its own path, and needs it to return there after signing in.
      "x-toolgate-request-url": request.url,
      "x-toolgate-nonce": nonce,
      "content-security-policy": policy,
    };
    response.setHeaders(headers).setHeader("content-security-policy", policy);
    if (!isFile) response.setHeader("cache-control", "no-store");
    await servePage(request, response);
  };
}
