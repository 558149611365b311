import * as oauth from "oauth4webapi";
import { isJsonObject, type JsonObject } from "@/server/platform/json";
import type { OauthProfile } from "../builtin/oauth-profile";
import { readPayload } from "../payload";
import { guardedFetch } from "./guarded-fetch";

/** One client at one authorization server. Stored sealed, so a change of shape needs a migration. */
export interface OauthClient extends Pick<OauthProfile, "clientAuth" | "tokenBody" | "tokenUnder" | "accountIn"> {
  tokenUrl: string;
  clientId: string;
  /** A public client has none. */
  clientSecret?: string;
  /** For the origin of `tokenUrl`. */
  allowPrivateNetwork: boolean;
  /** Sent exactly as the upstream wrote it, since servers compare it as text. */
  resource?: string;
  /** Those that its provider wants on every request. */
  headers?: Record<string, string>;
  userinfoUrl?: string;
  revokeUrl?: string;
  /** For a provider that doesn't revoke as the standard has it. */
  revokeStyle?: OauthProfile["revoke"];
}

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** Those that were granted, if that is known. */
  scopes?: string[];
  /** In milliseconds since 1970, as is `expiresAt`. */
  obtainedAt: number;
  expiresAt?: number;
}

/** The library's own also escapes `-` and `_`, which many servers never decode. */
export function basicAuthOf({ clientId, clientSecret = "" }: OauthClient): string {
  return btoa([clientId, clientSecret].map((part) => encodeURIComponent(part)).join(":"));
}

function authenticationOf(client: OauthClient): oauth.ClientAuth {
  if (!client.clientSecret) return oauth.None();
  if (client.clientAuth === "form") return oauth.ClientSecretPost(client.clientSecret);
  return (_server, _client, _body, headers) => headers.set("authorization", `Basic ${basicAuthOf(client)}`);
}

export function requestOptions(
  home: string,
  allowPrivateNetwork: boolean,
  send = guardedFetch(home, allowPrivateNetwork),
) {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the library marks it so that it stands out
  return { [oauth.customFetch]: send, [oauth.allowInsecureRequests]: allowPrivateNetwork };
}

/** What each of the library's requests starts with. */
export function partiesOf(client: OauthClient) {
  const { tokenUrl, revokeUrl, clientId } = client;
  const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl, revocation_endpoint: revokeUrl };
  return [server, { client_id: clientId }, authenticationOf(client)] as const;
}

export function objectIn(text: string): JsonObject {
  const value = readPayload(text);
  return isJsonObject(value) ? value : {};
}
