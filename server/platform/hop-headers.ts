import type { IncomingHttpHeaders } from "node:http";

const hopHeader = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;

export const isHopHeader = (name: string) => hopHeader.test(name);

/** Leaves out the headers that describe one connection, and so are wrong on the next. */
export function withoutHopHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isHopHeader(name)));
}
