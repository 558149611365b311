import { digest } from "@/server/platform/crypto/tokens";
import type { Core } from "../core";
import { authenticateClient } from "./clients";
import { endGrant } from "./grant-store";
import { refusal } from "./refusal";
import { keyHashOf, readToken } from "./signed-tokens";

interface Sender {
  clientId?: string;
  secret?: string;
  address: string;
}

/** Any token of a grant ends all of it. An unknown token is no failure, since it doesn't work either (RFC 7009). */
export async function revokeToken(core: Core, token: string, { clientId, secret, address }: Sender): Promise<void> {
  const claims = readToken(core.keyring, "access", token) ?? readToken(core.keyring, "refresh", token);
  const hash = claims ? keyHashOf(claims.handle) : digest(token);
  const key = await core.database.client.apiKey.findFirst({ where: { hash, revokedAt: null } });
  if (!key) return;
  if (key.clientId === null)
    throw refusal("unsupported_token_type", "This is an API key. Revoke it on the dashboard's Keys page.");
  // A device needs no registration, so its token is all the proof that it has.
  if (claims) {
    if (clientId && clientId !== key.clientId) throw refusal("invalid_grant", "This token is another client's.");
    await authenticateClient(core, key.clientId, secret);
  }
  await endGrant(core, key, "revoke_token", address);
}
