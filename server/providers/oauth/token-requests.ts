import * as oauth from "oauth4webapi";
import { ToolgateError, toolgateErrorIn } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import type { HeldCredential, RenewedCredential } from "../credential";
import { guardedFetch } from "./guarded-fetch";
import { partiesOf, requestOptions, type OauthClient, type Tokens } from "./oauth-client";
import { normalizeTokenReply, TokenRefusal } from "./token-reply";

function tokenOptions({ tokenUrl, allowPrivateNetwork, tokenBody, headers: usual }: OauthClient) {
  const send = guardedFetch(tokenUrl, allowPrivateNetwork);
  const isJson = tokenBody === "json";
  return requestOptions(tokenUrl, allowPrivateNetwork, (url, { method, headers, body }) =>
    send(url, {
      method,
      headers: { ...usual, ...headers, ...(isJson && { "content-type": "application/json" }) },
      body: isJson ? JSON.stringify(Object.fromEntries(body as URLSearchParams)) : body,
    }),
  );
}

/** Rejects with a `TokenRefusal`, or with the guard's refusal of the address. */
async function requestTokens(client: OauthClient, grantType: string, given: Record<string, string | undefined>) {
  const entries = Object.entries({ ...given, resource: client.resource });
  const parameters = entries.filter((entry): entry is [string, string] => Boolean(entry[1]));
  const parties = partiesOf(client);
  const obtainedAt = Date.now();
  try {
    const response = await oauth.genericTokenEndpointRequest(...parties, grantType, parameters, tokenOptions(client));
    const { standard, original } = await normalizeTokenReply(client, response);
    const reply = await oauth.processGenericTokenEndpointResponse(parties[0], parties[1], standard);
    if (!/^[\x21-\x7e]+$/.test(reply.access_token)) throw new Error("The token can't go in a header.");
    const tokens: Tokens = {
      accessToken: reply.access_token,
      refreshToken: reply.refresh_token,
      scopes: reply.scope?.match(/\S+/g) ?? undefined,
      obtainedAt,
      expiresAt: reply.expires_in && Date.now() + reply.expires_in * 1000,
    };
    return { tokens, reply: original };
  } catch (error) {
    const failure = toolgateErrorIn(error);
    if (failure instanceof TokenRefusal) throw failure;
    if (failure?.code === "ADDRESS_NOT_ALLOWED")
      throw new ToolgateError(failure.code, `For the token endpoint: ${failure.message}`, {
        ...failure.details,
        sent: false,
      });
    const what = failure ? "could not be reached" : "gave no usable token";
    throw new TokenRefusal("passing", `The token endpoint at ${new URL(client.tokenUrl).origin} ${what}.`);
  }
}

export function exchangeCode(
  client: OauthClient,
  grant: { code: string; redirect_uri: string; code_verifier?: string },
): Promise<{ tokens: Tokens; reply: JsonObject }> {
  return requestTokens(client, "authorization_code", grant);
}

/** What the reply leaves out stays as it was. */
export async function refreshTokens(client: OauthClient, { refreshToken, scopes }: Tokens): Promise<Tokens> {
  const { tokens } = await requestTokens(client, "refresh_token", { refresh_token: refreshToken });
  return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken, scopes: tokens.scopes ?? scopes };
}

export async function requestClientTokens(client: OauthClient, scope: string | undefined): Promise<Tokens> {
  return (await requestTokens(client, "client_credentials", { scope })).tokens;
}

export const isExpired = ({ expiresAt = Infinity }: Tokens) => Date.now() >= expiresAt;

const renewAheadMs = 60_000;

export function renewalTimeOf(credential: RenewedCredential): number {
  if (!credential.tokens) return 0;
  const { obtainedAt, expiresAt = Infinity, refreshToken } = credential.tokens;
  if (credential.type === "oauth" && !refreshToken) return expiresAt;
  return expiresAt - Math.min(renewAheadMs, (expiresAt - obtainedAt) / 4);
}

/** For one use of a credential that is not stored yet. */
export async function withFirstToken(credential: HeldCredential | undefined): Promise<HeldCredential | undefined> {
  if (credential?.type !== "client_credentials" || credential.tokens) return credential;
  return { ...credential, tokens: await requestClientTokens(credential.client, credential.scope) };
}
