import type { Core } from "@/server/core/core";
import { startDashboardThread } from "./dashboard-thread";
import { addressHeader, gatewayCalls, gatewaySettings } from "./gateway-link";
import { startNext, type PageHandler } from "./start-next";

const pageHeaders = new Map([
  ["x-frame-options", "DENY"],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
]);

/** Starts the dashboard when a page is first asked for, and again if it has stopped. */
export function dashboardHandler(core: Core, { isDevelopment }: { isDevelopment: boolean }): PageHandler {
  const [settings, calls] = [gatewaySettings(core), gatewayCalls(core)];
  let starting: Promise<PageHandler> | undefined;
  // Hot reloading needs the server's own sockets.
  const start = () =>
    isDevelopment
      ? startNext({ ...settings, ...calls }, true)
      : startDashboardThread(settings, calls, () => (starting = undefined));

  return async (request, response) => {
    const servePage = await (starting ??= start());
    request.headers[addressHeader] = request.socket.remoteAddress ?? "";
    // A layout can't see its own path, and needs it to return there after signing in.
    request.headers["x-toolgate-request-url"] = request.url;
    await servePage(request, response.setHeaders(pageHeaders));
  };
}
