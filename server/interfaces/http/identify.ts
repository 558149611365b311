import type { IncomingMessage } from "node:http";
import type { Core } from "@/server/core/core";
import type { Caller } from "@/server/core/identity/caller";
import type { Origin } from "@/server/core/operations/operation";
import { ToolgateError } from "@/server/platform/errors";

export const bearerOf = ({ headers }: Pick<IncomingMessage, "headers">) =>
  /^bearer\s+(.+)$/i.exec(headers.authorization ?? "")?.[1];

/** Either header, on every interface that takes keys. */
export function authenticateKey(core: Core, { headers }: IncomingMessage): Promise<Caller> {
  const bearer = bearerOf({ headers });
  const named = headers["x-api-key"] as string | undefined;
  if (bearer && named && bearer !== named) {
    throw new ToolgateError("UNAUTHENTICATED", "Authorization and X-API-Key hold different keys. Send one.");
  }
  const key = bearer ?? named;
  if (!key)
    throw new ToolgateError("UNAUTHENTICATED", "Send an API key as `Authorization: Bearer KEY` or `X-API-Key: KEY`.");
  return core.callers.ofKey(key);
}

export function originOf(request: IncomingMessage, channel: Origin["channel"]): Origin {
  return { channel, client: request.headers["user-agent"], sourceAddress: request.socket.remoteAddress };
}
