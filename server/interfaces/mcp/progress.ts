import type { ServerResponse } from "node:http";
import { stringifyJson } from "@/server/platform/json";
import type { OnProgress } from "@/server/providers/provider";

type Notification = { method: "notifications/progress"; params: Record<string, unknown> };

/** Passes an upstream's progress on under the client's own token, if it sent one. */
export function relayProgress(
  progressToken: unknown,
  response: ServerResponse,
  notify: (notification: Notification) => void,
): OnProgress | undefined {
  if (progressToken === undefined) return undefined;
  let highest = -Infinity;
  return (report) => {
    // The protocol wants each report above the last, and a client that reads slowly must not pile them up here.
    if (report.progress <= highest || response.writableNeedDrain || response.destroyed) return;
    highest = report.progress;
    notify({ method: "notifications/progress", params: { progressToken, ...report } });
  };
}

/** The first event makes the reply a stream. A call with no progress to report is answered as plain JSON. */
export function sendEvent(response: ServerResponse, message: object): ServerResponse {
  if (!response.headersSent)
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    });
  response.write(`event: message\ndata: ${stringifyJson({ jsonrpc: "2.0", ...message })}\n\n`);
  return response;
}
