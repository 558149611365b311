import { createHmac } from "node:crypto";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { digest, isSameSecret } from "@/server/platform/crypto/tokens";
import type { Scope } from "../identity/caller";

// Tokens are signed and not stored, so a grant is one row however often it is refreshed. Each carries its grant's
// handle, which is stored only as a hash: neither the database nor the root secret is enough to make one.

interface Claims {
  access: {
    handle: string;
    expiresAtMs: number;
    /** Only when a refresh asked for fewer than the grant has. */
    scopes?: Scope[];
    nonce: string;
  };
  refresh: { handle: string; generation: number };
}

export type AccessClaims = Claims["access"];

export const tokenPrefixes = { access: "tga_", refresh: "tgr_" };

/** The `hash` of the key behind a grant. No digest has this form, so a handle can't be used as a key. */
export const keyHashOf = (handle: string) => `grant ${digest(handle)}`;

// The signature comes first, where results and logs are masked as they are for any of our tokens.
function withSignature(keyring: Keyring, kind: keyof Claims, payload: string): string {
  const signature = createHmac("sha256", keyring.secretFor(`${kind} tokens`))
    .update(payload)
    .digest("base64url");
  return `${tokenPrefixes[kind]}${signature}.${payload}`;
}

export function signToken<Kind extends keyof Claims>(keyring: Keyring, kind: Kind, claims: Claims[Kind]): string {
  return withSignature(keyring, kind, Buffer.from(JSON.stringify(claims)).toString("base64url"));
}

export function readToken<Kind extends keyof Claims>(keyring: Keyring, kind: Kind, token: string) {
  const payload = token.slice(token.indexOf(".") + 1);
  if (!isSameSecret(token, withSignature(keyring, kind, payload))) return undefined;
  return JSON.parse(Buffer.from(payload, "base64url").toString()) as Claims[Kind];
}
