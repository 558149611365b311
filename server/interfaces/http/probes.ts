import type { IncomingMessage, ServerResponse } from "node:http";
import type { Obstacle } from "@/server/core/health/readiness";
import { sendJson } from "./messages";

/** Why the server can't take calls, if it can't. Never rejects. */
export type Readiness = () => Promise<Obstacle | "starting" | "stopping" | undefined>;

const prefix = "/api/health";
const probePath = /^\/api\/health(?:\/(live|ready))?\/?(?:\?|$)/;

export const isProbe = ({ url = "" }: IncomingMessage) => url.startsWith(prefix) && probePath.test(url);

/** Probes need no key, come under any host name, and are answered however busy the server is. */
export async function answerProbe(request: IncomingMessage, response: ServerResponse, readiness: Readiness) {
  const reason = probePath.exec(request.url ?? "")?.[1] === "live" ? undefined : await readiness();
  if (reason) sendJson(response, 503, { status: "unavailable", reason }, { "retry-after": "1" });
  else sendJson(response, 200, { status: "ok" });
}
