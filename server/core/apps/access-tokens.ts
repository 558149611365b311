import { LRUCache } from "lru-cache";
import { ToolgateError } from "@/server/platform/errors";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import { keyHashOf, readToken, type AccessClaims } from "./signed-tokens";

interface Verified extends Pick<AccessClaims, "expiresAtMs" | "scopes"> {
  organizationId: string;
  keyHash: string;
  /** The same for every token of a grant that has these scopes, so that refreshing adds nothing to the cache. */
  cacheKey: string;
}

/** Turns access tokens into callers. After its first use, a token costs what a key does: two lookups in memory. */
export class AccessTokens {
  // What a token says never changes. Whether its grant still stands is the organization's cache's to say.
  private readonly verified = new LRUCache<string, Verified>({ max: 20_000 });

  constructor(private readonly core: Core) {}

  async callerOf(text: string): Promise<Caller> {
    const token = this.verified.get(text) ?? (await this.verify(text));
    const now = Date.now();
    if (token.expiresAtMs <= now) throw invalid("has expired. Refresh it");
    const caller = await this.core.tenants.cached(token.organizationId, "access", token.cacheKey, () =>
      this.load(token),
    );
    if (!caller) throw invalid("was revoked. Connect the app again");
    if (caller.member.status !== "active") throw invalid("belongs to a suspended member. Ask an admin");
    if (caller.key.expiresAt && caller.key.expiresAt.getTime() <= now)
      throw invalid("has outlived its grant. Connect the app again");
    return caller;
  }

  private async load({ organizationId, keyHash, scopes }: Verified) {
    const holder = await this.core.callers.loadHolder(organizationId, keyHash);
    return holder && { ...holder, key: { ...holder.key, scopes: scopes ?? holder.key.scopes, isToken: true } };
  }

  private async verify(text: string): Promise<Verified> {
    const claims = readToken(this.core.keyring, "access", text);
    if (!claims) throw invalid("is not one of this server's. Connect the app again");
    const { handle, expiresAtMs, scopes } = claims;
    const keyHash = keyHashOf(handle);
    const key = await this.core.database.client.apiKey.findUnique({
      where: { hash: keyHash },
      select: { organizationId: true },
    });
    if (!key) throw invalid("was revoked. Connect the app again");
    const token = { ...key, keyHash, expiresAtMs, scopes, cacheKey: [keyHash, ...(scopes ?? [])].join(" ") };
    this.verified.set(text, token);
    return token;
  }
}

const invalid = (problem: string) => new ToolgateError("UNAUTHENTICATED", `The access token ${problem}.`);
