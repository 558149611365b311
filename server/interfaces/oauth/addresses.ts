import type { IncomingMessage } from "node:http";
import { isLoopback } from "@/server/core/apps/redirect-uris";
import { refusal } from "@/server/core/apps/refusal";
import type { Core } from "@/server/core/core";
import { shorten } from "@/server/platform/text";
import { cameByHttps } from "../http/sender";

export const oauthPaths = {
  resourceMetadata: "/.well-known/oauth-protected-resource",
  serverMetadata: "/.well-known/oauth-authorization-server",
  authorize: "/oauth/authorize",
  token: "/oauth/token",
  register: "/oauth/register",
  revoke: "/oauth/revoke",
  deviceCode: "/api/v1/auth/device/code",
  deviceToken: "/api/v1/auth/device/token",
};

/** OpenID's document too, which clients look for, and which must not be answered with a web page. */
export const isOAuthPath = (path: string) =>
  /^\/(oauth\/|\.well-known\/(oauth|openid)-|api\/v1\/auth\/device\/)/.test(path);

export const isMcpPath = (path: string) => path === "/mcp" || path === "/mcp/";

/** A client refuses metadata that names another address than the one it used. The site guard has checked that one. */
export function issuerFor({ isUrlFixed, publicUrl }: Core, request: IncomingMessage): string {
  if (isUrlFixed) return publicUrl;
  return URL.parse(`${cameByHttps(request) ? "https" : "http"}://${request.headers.host}`)?.origin ?? publicUrl;
}

/** The gateway is one resource (RFC 8707), under whichever of its addresses, and tokens are for no other. */
export function requireOwnResource({ isUrlFixed }: Core, issuer: string, resources: readonly string[]): void {
  const own = new URL(issuer);
  const isAlias = (url: URL) =>
    !isUrlFixed && isLoopback(url) && isLoopback(own) && url.protocol === own.protocol && url.port === own.port;
  for (const resource of resources) {
    const url = URL.parse(resource);
    if (url && (url.origin === issuer || isAlias(url)) && /^(\/mcp|\/api\/v1)?\/?$/.test(url.pathname) && !url.hash)
      continue;
    throw refusal("invalid_target", `This server gives tokens for ${issuer}/mcp, not ${shorten(resource, 200)}.`);
  }
}
