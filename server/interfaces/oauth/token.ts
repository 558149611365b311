import { randomBytes } from "node:crypto";
import OAuth2Server, { type AuthorizationCodeModel, type RefreshTokenModel } from "@node-oauth/oauth2-server";
import { appLimits } from "@/server/core/apps/app-limits";
import { appScopes, idleScopes, spellOut, wordsOf } from "@/server/core/apps/app-scopes";
import { findUnspentCode } from "@/server/core/apps/authorization-codes";
import { deviceGrantType, grantTypes } from "@/server/core/apps/client-metadata";
import { authenticateClient } from "@/server/core/apps/clients";
import { openGrant } from "@/server/core/apps/grant-store";
import { findRefreshable, rotate, type Refreshable } from "@/server/core/apps/refresh";
import { refusal } from "@/server/core/apps/refusal";
import { keyHashOf, signToken } from "@/server/core/apps/signed-tokens";
import type { Core } from "@/server/core/core";
import { limitsOfRow } from "@/server/core/identity/key-rows";
import type { ApiKey, AppCode } from "@/server/platform/database/generated/sqlite/client";
import { quoted } from "@/server/platform/text";
import { answerDevicePoll } from "./device";
import { readParameters, required, type OAuthExchange, type Parameters } from "./messages";

// The library runs each grant: it checks parameters, client, expiry, PKCE and scopes, and shapes the answer. The
// models below are its storage, each for one request.

type CodeModel = Pick<AuthorizationCodeModel, "getAuthorizationCode" | "revokeAuthorizationCode" | "saveToken">;
type RefreshModel = Pick<RefreshTokenModel, "getRefreshToken" | "revokeToken" | "saveToken">;

const clientOf = (id: string) => ({ id, grants: grantTypes });

export async function answerTokenRequest(exchange: OAuthExchange): Promise<object> {
  const body = await readParameters(exchange);
  const grantType = required(body, "grant_type");
  if (grantType === deviceGrantType) return answerDevicePoll(exchange, body);
  if (!grantTypes.includes(grantType))
    throw refusal("unsupported_grant_type", `\`grant_type\` must be one of ${quoted(grantTypes)}.`);

  const model = {
    ...(grantType === "refresh_token" ? refreshModel(exchange, body) : codeModel(exchange, body)),
    async getClient(id: string, secret?: string) {
      await authenticateClient(exchange.core, id, secret);
      return clientOf(id);
    },
  };
  const headers = { "content-type": "application/x-www-form-urlencoded", "transfer-encoding": "chunked" };
  const response = new OAuth2Server.Response();
  await new OAuth2Server({ model: model as AuthorizationCodeModel }).token(
    new OAuth2Server.Request({ method: "POST", headers, query: {}, body }),
    response,
    // Whether a client needs a secret depends on the client, so `getClient` asks for it.
    { requireClientAuthentication: { [grantType]: false }, requirePKCE: true },
  );
  return response.body as object;
}

function codeModel({ core, address }: OAuthExchange, body: Parameters): CodeModel {
  let code: AppCode;
  return {
    async getAuthorizationCode(authorizationCode) {
      code = await findUnspentCode(core, authorizationCode, body.code_verifier ?? "", address);
      if (body.redirect_uri && body.redirect_uri !== code.redirectUri)
        throw refusal("invalid_grant", "`redirect_uri` is not the one that the code was sent to.");
      return {
        ...{ authorizationCode, expiresAt: code.expiresAt, client: clientOf(code.clientId), user: {} },
        codeChallenge: code.codeChallenge as string,
        codeChallengeMethod: "S256",
        // OAuth 2.1 lets a client leave it out, since PKCE binds the code.
        redirectUri: "",
      };
    },
    // It is spent in the transaction that opens its grant.
    revokeAuthorizationCode: () => Promise.resolve(true),
    async saveToken(_token, client, user) {
      const handle = randomBytes(16).toString("base64url");
      return { ...tokensOf(core, await openGrant(core, code, keyHashOf(handle)), handle, 0), client, user };
    },
  };
}

function refreshModel({ core, address }: OAuthExchange, body: Parameters): RefreshModel {
  let found: Refreshable;
  let generation: number;
  return {
    async getRefreshToken(refreshToken) {
      found = await findRefreshable(core, refreshToken);
      const scope: string[] = [...limitsOfRow(found.key).scopes];
      body.scope = scopesToRefresh(body.scope, scope, JSON.parse(found.grant.askedScopes) as string[]);
      return { refreshToken, scope, client: clientOf(found.key.clientId as string), user: {} };
    },
    async revokeToken() {
      generation = await rotate(core, found, address);
      return true;
    },
    saveToken: ({ scope }, client, user) =>
      Promise.resolve({ ...tokensOf(core, found.key, found.handle, generation, scope as string[]), client, user }),
  };
}

/** Some clients repeat what they first asked for, though the person gave them less. That asks for no change. */
function scopesToRefresh(parameter: string | undefined, granted: string[], firstAsked: string[]): string | undefined {
  const wanted = wordsOf(parameter).flatMap((word) => (word === "all" ? appScopes : idleScopes.has(word) ? [] : word));
  const isRepeat = firstAsked.every((scope) => wanted.includes(scope));
  const isKnown = (scope: string) => firstAsked.includes(scope) || granted.includes(scope);
  return wanted.length === 0 || (isRepeat && wanted.every(isKnown)) ? undefined : wanted.join(" ");
}

function tokensOf({ keyring }: Core, key: ApiKey, handle: string, generation: number, wanted?: string[]) {
  const granted = limitsOfRow(key).scopes;
  const scope = spellOut(wanted ?? granted);
  const scopes = scope.length < granted.length ? scope : undefined;
  const expiresAtMs = Math.min(Date.now() + appLimits.accessTokenSeconds * 1000, key.expiresAt?.getTime() ?? Infinity);
  const nonce = randomBytes(6).toString("base64url");
  return {
    accessToken: signToken(keyring, "access", { handle, expiresAtMs, scopes, nonce }),
    accessTokenExpiresAt: new Date(expiresAtMs),
    refreshToken: signToken(keyring, "refresh", { handle, generation }),
    scope,
  };
}
