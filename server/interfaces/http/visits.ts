import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Telemetry, Visit } from "@/server/core/telemetry/telemetry";
import { errorKinds } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { shorten } from "@/server/platform/text";
import { addressOf } from "./sender";

type Watched = IncomingMessage & { visit?: Visit };

export const visitOf = (request: Watched) => request.visit;

const interfaceOf = (path: string) =>
  /^\/(?:api\/)?(mcp|v1|trpc|oauth|scim)(?:\/|$)/.exec(path)?.[1]?.replace("v1", "rest") ?? "other";

/** Probes, scrapes and the pages' own files would drown the rest. */
const routinePath = /^\/(api\/health(\/|$)|metrics$|_next\/)/;

/** Counts or logs each request, if either is on. Node's own channel also tells of those refused before the router. */
export function watchRequests({ metrics, settings: { logsRequests } }: Telemetry): void {
  if (!metrics && !logsRequests) return;
  subscribe("http.server.request.start", (message) => {
    const { request, response } = message as { request: Watched; response: ServerResponse };
    const visit: Visit = (request.visit = {});
    const [path = ""] = (request.url ?? "").split("?", 1);
    // A socket that has closed no longer knows it.
    const peer = request.socket.remoteAddress;
    const startedMs = performance.now();
    metrics?.requestBegan();
    response.on("close", () => {
      const ms = performance.now() - startedMs;
      const status = response.headersSent ? response.statusCode : errorKinds.CANCELLED.status;
      metrics?.requestEnded(interfaceOf(path), status, ms, visit.code === "OVERLOADED" && !visit.operation);
      if (!logsRequests) return;
      const [durationMs, address] = [Math.round(ms * 10) / 10, addressOf(request) ?? peer];
      const line = { method: request.method, path: shorten(path, 200), status, durationMs, address, ...visit };
      logger[routinePath.test(path) && status < 400 ? "debug" : "info"](line, "Request");
    });
  });
}
