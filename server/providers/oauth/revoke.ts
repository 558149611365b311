import * as oauth from "oauth4webapi";
import type { Revocation } from "../builtin/oauth-profile";
import { guardedFetch } from "./guarded-fetch";
import { basicAuthOf, objectIn, partiesOf, requestOptions, type OauthClient, type Tokens } from "./oauth-client";
import { isExpired, refreshTokens } from "./token-requests";

/** Never rejects. */
export async function revokeTokens(client: OauthClient, tokens: Tokens): Promise<"revoked" | "failed" | "unsupported"> {
  const { revokeUrl, revokeStyle } = client;
  if (!revokeUrl) return "unsupported";
  try {
    await (revokeStyle
      ? revokeInStyle(client, { ...revokeStyle, url: revokeUrl }, tokens)
      : revokeEach(client, tokens));
    return "revoked";
  } catch {
    return "failed";
  }
}

async function revokeEach(client: OauthClient, { accessToken, refreshToken }: Tokens): Promise<void> {
  const options = requestOptions(client.tokenUrl, client.allowPrivateNetwork);
  const revoke = async (token: string) =>
    oauth.processRevocationResponse(await oauth.revocationRequest(...partiesOf(client), token, options));
  await revoke(refreshToken ?? accessToken);
  // It should have gone with the refresh token, and some servers can't revoke one at all.
  if (refreshToken) await revoke(accessToken).catch(() => undefined);
}

async function revokeInStyle(
  client: OauthClient,
  { method, url, auth, body }: Revocation,
  held: Tokens,
): Promise<void> {
  // A form takes either token, as the standard's does. The others need an access token that still works.
  const takesEither = body?.format === "form";
  const tokens = !takesEither && held.refreshToken && isExpired(held) ? await refreshTokens(client, held) : held;
  const named = body && { [body.field]: (takesEither && tokens.refreshToken) || tokens.accessToken };
  const authorization = { client: `Basic ${basicAuthOf(client)}`, token: `Bearer ${tokens.accessToken}`, none: "" }[
    auth
  ];
  const send = guardedFetch(client.tokenUrl, client.allowPrivateNetwork);
  const response = await send(url.replace("{client_id}", encodeURIComponent(client.clientId)), {
    method,
    headers: {
      ...client.headers,
      ...(authorization && { authorization }),
      ...(body && { "content-type": takesEither ? "application/x-www-form-urlencoded" : "application/json" }),
    },
    body: named && (takesEither ? new URLSearchParams(named) : JSON.stringify(named)),
  });
  if (!response.ok || objectIn(await response.text()).ok === false) throw new Error("The provider refused.");
}
