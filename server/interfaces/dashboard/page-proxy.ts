import { Agent, request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { finished } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ToolgateError } from "@/server/platform/errors";
import { withoutHopHeaders } from "@/server/platform/hop-headers";
import { limits } from "@/server/platform/limits";
import { readBody } from "../http/messages";
import { cutOffIfUnread } from "../http/unread-reply";
import type { PageHandler } from "./start-next";

/** Passes requests on to the dashboard's loopback port. */
export function pageProxy(port: number, ownHeaders: IncomingHttpHeaders): PageHandler {
  const agent = new Agent({ keepAlive: true });
  return async (request, response) => {
    // Pages take only small forms. Read whole, an upload can neither outlast its reply nor leave Next.js waiting.
    const body = await readBody(request, limits.signedOutRequestBytes);
    const headers = { ...withoutHopHeaders(request.headers), ...ownHeaders, "content-length": body.length };
    const onward = httpRequest({ host: "127.0.0.1", port, agent, method: request.method, path: request.url, headers });
    finished(response, (error) => error && onward.destroy(new ToolgateError("CANCELLED", "The browser has gone.")));
    // The error listener stays: a socket can still fail after its reply, and an unheard error ends the process.
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      onward.on("response", resolve).on("error", reject).end(body);
    });
    response.writeHead(reply.statusCode ?? 500, withoutHopHeaders(reply.headers));
    cutOffIfUnread(response);
    // A browser that has moved on is no fault.
    await pipeline(reply, response).catch(() => undefined);
  };
}
