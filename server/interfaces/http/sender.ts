import type { IncomingMessage } from "node:http";
import { findForwardedClient, type AddressRange } from "@/server/platform/client-addresses";

type Forwarded = IncomingMessage & { forwardedClient?: ReturnType<typeof findForwardedClient> };

/** Believes the forwarded headers of a request that came from one of `proxies`. */
export function noteForwarding(proxies: AddressRange[], request: Forwarded): void {
  if (proxies.length === 0) return;
  const { "x-forwarded-for": hops, "x-forwarded-proto": schemes } = request.headers as Partial<Record<string, string>>;
  request.forwardedClient = findForwardedClient(proxies, request.socket.remoteAddress ?? "", hops, schemes);
}

/** The client's address, for records and throttles. */
export const addressOf = (request: Forwarded) => request.forwardedClient?.address ?? request.socket.remoteAddress;

export const cameByHttps = (request: Forwarded) => request.forwardedClient?.isHttps ?? false;
