import * as oauth from "oauth4webapi";
import { z } from "zod";
import { ToolgateError, toolgateErrorIn } from "@/server/platform/errors";
import { mentionsReference } from "../references/reference";
import { guardedFetch } from "./guarded-fetch";
import { objectIn, requestOptions, type OauthClient } from "./oauth-client";

/** What an MCP server and its authorization server say of signing in. Stored sealed. */
export interface Discovered {
  issuer: string;
  sendsIssuer: boolean;
  authorizeUrl: string;
  tokenUrl: string;
  revokeUrl?: string;
  userinfoUrl?: string;
  registerUrl?: string;
  authMethods: string[];
  resource?: string;
  scopes: string[];
}

/** Whether the operator has allowed that address's origin to be private. */
export type MayBePrivate = (url: string) => boolean;

const address = z.url({ protocol: /^https?$/ }).max(4096);
const words = z.array(z.string().max(500)).max(500).catch([]);
const resourceMetadata = z.object({
  resource: address,
  authorization_servers: z.tuple([address], z.unknown()),
  scopes_supported: words,
});
const serverMetadata = z.object({
  issuer: address,
  authorization_endpoint: address,
  token_endpoint: address,
  revocation_endpoint: address.optional().catch(undefined),
  userinfo_endpoint: address.optional().catch(undefined),
  registration_endpoint: address.optional().catch(undefined),
  authorization_response_iss_parameter_supported: z.boolean().catch(false),
  code_challenge_methods_supported: words,
  token_endpoint_auth_methods_supported: words,
  scopes_supported: words,
});

const unusable = (why: string) =>
  new ToolgateError("UPSTREAM_ERROR", `Signing in to this MCP server can't work: ${why}.`, { reason: "discovery" });

const withoutFinalSlash = (text: string) => text.replace(/\/$/, "");

async function firstDocument<T>(shape: z.ZodType<T>, places: string[], mayBePrivate: MayBePrivate) {
  let outage: number | undefined;
  for (const url of new Set(places)) {
    const request = { method: "GET", headers: { accept: "application/json" } };
    const response = await guardedFetch(url, mayBePrivate(url))(url, request);
    const found = response.status === 200 && shape.safeParse(objectIn(await response.text())).data;
    if (found) return found;
    if (response.status >= 500 || response.status === 429) outage = response.status;
  }
  // Taken for a missing document, it would lead to another issuer, and that ends sign-ins.
  if (outage) throw unusable(`its metadata is answered with HTTP ${outage} now`);
  return undefined;
}

/** The parameters of the challenge that the server gives to a request with no credential. */
async function readChallenge(url: string, mayBePrivate: MayBePrivate) {
  const { headers } = await guardedFetch(url, mayBePrivate(url))(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  const parameter = (name: string) =>
    new RegExp(`[\\s,]${name}=(?:"([^"]*)"|([^\\s,]+))`, "i")
      .exec(headers.get("www-authenticate") ?? "")
      ?.slice(1)
      .join("");
  return { metadataUrl: address.safeParse(parameter("resource_metadata")).data, scope: parameter("scope") };
}

/** Answers nothing for a server that offers no OAuth. Throws for one that offers it in a way that is not safe to use. */
export async function discoverAuthorization(
  serverUrl: string,
  mayBePrivate: MayBePrivate,
): Promise<Discovered | undefined> {
  const { origin, pathname } = new URL(serverUrl);
  const { metadataUrl, scope } = await readChallenge(serverUrl, mayBePrivate);
  const root = `${origin}/.well-known/oauth-protected-resource`;
  const places = [...(metadataUrl ? [metadataUrl] : []), root + withoutFinalSlash(pathname), root];
  const described = await firstDocument(resourceMetadata, places, mayBePrivate);
  // Else a server could have people sign in for another one's tokens.
  if (described && !`${origin}${pathname}/`.startsWith(`${withoutFinalSlash(placeOf(described.resource))}/`))
    throw unusable("its metadata is about another server");

  // Before resource metadata, a server was its own issuer.
  const issuer = described?.authorization_servers[0] ?? origin;
  const server = await firstDocument(serverMetadata, metadataPlacesOf(issuer), mayBePrivate);
  if (!server && !described) return undefined;
  if (!server) throw unusable(`its authorization server, ${new URL(issuer).origin}, publishes no metadata`);
  if (withoutFinalSlash(server.issuer) !== withoutFinalSlash(issuer))
    throw unusable("its authorization server's metadata names another issuer");
  if (!server.code_challenge_methods_supported.includes("S256"))
    throw unusable("its authorization server doesn't offer PKCE");
  const { authorization_endpoint, token_endpoint, revocation_endpoint, userinfo_endpoint } = server;
  const endpoints = [authorization_endpoint, token_endpoint, revocation_endpoint, userinfo_endpoint];
  if (endpoints.some((url) => url?.startsWith("http:") && !mayBePrivate(url)))
    throw unusable("its authorization server doesn't use https");

  const needed = scope?.match(/\S+/g) ?? described?.scopes_supported ?? [];
  // To be given a refresh token. Asked for alone, it would replace the server's default scopes.
  const lasting = needed.length > 0 ? server.scopes_supported.filter((one) => one === "offline_access") : [];
  return {
    issuer: server.issuer,
    sendsIssuer: server.authorization_response_iss_parameter_supported,
    authorizeUrl: authorization_endpoint,
    tokenUrl: token_endpoint,
    revokeUrl: revocation_endpoint,
    userinfoUrl: userinfo_endpoint,
    registerUrl: server.registration_endpoint,
    authMethods: server.token_endpoint_auth_methods_supported,
    resource: described?.resource,
    scopes: [...new Set([...needed, ...lasting])],
  };
}

function placeOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

function metadataPlacesOf(issuer: string): string[] {
  const { origin, pathname } = new URL(issuer);
  const path = withoutFinalSlash(pathname);
  return [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ];
}

const registered = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().nullish(),
  client_secret_expires_at: z.number().catch(0),
  token_endpoint_auth_method: z.string().optional(),
});

export type Registration = Pick<OauthClient, "clientId" | "clientSecret" | "clientAuth"> & {
  registration: { redirectUrl: string; expiresAt?: number };
};

export async function registerClient(
  server: Discovered,
  allowPrivateNetwork: boolean,
  redirectUrl: string,
): Promise<Registration> {
  const { issuer, registerUrl, tokenUrl, authMethods } = server;
  const method = ["none", "client_secret_post"].find((one) => authMethods.includes(one)) ?? "client_secret_basic";
  const metadata = {
    client_name: "Toolgate",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: method,
    application_type: redirectUrl.startsWith("https:") ? "web" : "native",
  };
  const refusal = (why: string) =>
    new ToolgateError(
      "UPSTREAM_ERROR",
      `${new URL(issuer).origin} did not register Toolgate (${why}). An admin can set an OAuth app for this service instead.`,
    );
  const response = await oauth
    .dynamicClientRegistrationRequest(
      { issuer, registration_endpoint: registerUrl },
      metadata,
      requestOptions(tokenUrl, allowPrivateNetwork),
    )
    .catch((error: unknown) => {
      throw toolgateErrorIn(error) ?? refusal("its address is not usable");
    });
  // The library's own reading wants a 201 and a date for the secret, which many servers don't give.
  const client = response.ok && registered.safeParse(objectIn(await response.text())).data;
  if (!client) throw refusal(`HTTP ${response.status}`);
  // The server would be sent whatever it had pointed to.
  if (mentionsReference(client.client_secret ?? "")) throw refusal("the secret that it gave is a secret reference");
  return {
    clientId: client.client_id,
    clientSecret: client.client_secret ?? undefined,
    clientAuth: (client.token_endpoint_auth_method ?? method) === "client_secret_basic" ? "basic" : "form",
    registration: { redirectUrl, expiresAt: client.client_secret_expires_at * 1000 || undefined },
  };
}
