import type { Json, JsonObject } from "@/server/platform/json";
import { readPath, stepsOf } from "@/server/platform/result-path";
import { shorten, storableText } from "@/server/platform/text";
import { guardedFetch } from "./guarded-fetch";
import { objectIn, type OauthClient, type Tokens } from "./oauth-client";

/** Who a credential acts as, as far as its provider says. */
export interface Account {
  connectedAs: string | null;
  accountId: string | null;
}

export function labelAt(value: Json, path: string): string | null {
  const found = readPath(value, stepsOf(path));
  const text = typeof found === "string" || typeof found === "number" ? String(found).trim() : "";
  return shorten(storableText(text), 200) || null;
}

/** No signature is checked: the token came straight from the provider, and only labels the connection. */
function claimsIn(token: Json | undefined): JsonObject {
  const [, payload = ""] = typeof token === "string" ? token.split(".") : [];
  return objectIn(Buffer.from(payload, "base64url").toString());
}

async function askUserinfo(client: OauthClient, { accessToken }: Tokens): Promise<JsonObject> {
  if (!client.userinfoUrl) return {};
  const headers = { authorization: `Bearer ${accessToken}`, accept: "application/json" };
  const send = guardedFetch(client.tokenUrl, client.allowPrivateNetwork);
  const response = await send(client.userinfoUrl, { method: "GET", headers }).catch(() => undefined);
  return response?.ok ? objectIn(await response.text()) : {};
}

export async function readAccount(client: OauthClient, tokens: Tokens, reply: JsonObject): Promise<Account> {
  const inTokens = { ...claimsIn(tokens.accessToken), ...claimsIn(reply.id_token) };
  const claims = inTokens.email ? inTokens : { ...inTokens, ...(await askUserinfo(client, tokens)) };
  const first = (...names: string[]) => names.map((name) => labelAt(claims, name)).find(Boolean) ?? null;
  const parts = client.accountIn?.map((path) => labelAt(reply, path));
  return {
    connectedAs: first("email", "preferred_username", "login", "username", "name", "sub"),
    accountId: parts?.every(Boolean) ? parts.join(" ") : first("sub", "id"),
  };
}

/** Undefined if the provider has not said enough to tell. */
export function isSameAccount(a: Account, b: Account): boolean | undefined {
  if (a.accountId && b.accountId) return a.accountId === b.accountId;
  return a.connectedAs && b.connectedAs ? a.connectedAs === b.connectedAs : undefined;
}
