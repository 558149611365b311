import type { IncomingMessage, ServerResponse } from "node:http";
import type { Telemetry } from "@/server/core/telemetry/telemetry";
import { isSameSecret } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { bearerOf } from "./identify";
import { methodNotAllowed } from "./messages";

export const metricsPath = "/metrics";

/** They are the whole instance's, so no organization's key opens them. */
export async function serveMetrics(
  { metrics, settings: { metricsToken } }: Telemetry,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (!metrics || !metricsToken)
    throw new ToolgateError("NOT_FOUND", "Metrics are off. The operator can set TOOLGATE_METRICS_TOKEN.");
  if (!isSameSecret(bearerOf(request) ?? "", metricsToken))
    throw new ToolgateError("UNAUTHENTICATED", "Send TOOLGATE_METRICS_TOKEN as `Authorization: Bearer TOKEN`.");
  if (request.method !== "GET" && request.method !== "HEAD") throw methodNotAllowed(request, ["GET", "HEAD"]);
  const text = await metrics.registry.metrics();
  response.writeHead(200, { "content-type": metrics.registry.contentType, "cache-control": "no-store" }).end(text);
}
