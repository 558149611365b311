import { digest } from "@/server/platform/crypto/tokens";
import type { Identity, SsoProvider } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import { emailField } from "../identity/account-fields";
import { groupNameKey } from "../people/groups";

export type Claims = Record<string, unknown>;
export type IdentityKey = Pick<Identity, "issuer" | "subject">;

/** Someone as their provider describes them. */
export interface Person {
  identity: IdentityKey;
  email?: string;
  isEmailVerified: boolean;
  name?: string;
  /** By `groupNameKey`. `overflowed`: there were too many for the provider to send. */
  groups: ReadonlySet<string> | "absent" | "overflowed";
}

/** Names an identity in the history. */
export const identityDigest = ({ issuer, subject }: IdentityKey) => digest(`${issuer} ${subject}`);

export const storedIdentity = (person: Person, accountEmail: string) => ({
  ...person.identity,
  provesAddress: person.isEmailVerified && person.email === accountEmail,
});

export function isInProviderGroup({ groups }: Person, name: string): boolean {
  return typeof groups === "object" && groups.has(groupNameKey(name));
}

/** `sources` are the ID token's claims, then userinfo's. */
export function readPerson(provider: SsoProvider, subject: string, sources: Claims[]): Person {
  if (!/^[^\p{Cc}\p{Cs}]{1,255}$/u.test(subject)) {
    const message = `${provider.name} sent a subject that is too long or holds control characters. Tell the operator.`;
    throw new ToolgateError("UPSTREAM_ERROR", message);
  }
  const emailOf = (claims: Claims) => emailField.safeParse(claims.email).data;
  const email = sources.map(emailOf).find(Boolean);
  const name = sources.map((claims) => claims.name).find((value) => typeof value === "string");
  return {
    identity: { issuer: provider.issuer, subject },
    email,
    // One source's word on another source's address counts for nothing.
    isEmailVerified: email !== undefined && sources.some((claims) => emailOf(claims) === email && vouches(claims)),
    name: shorten(name?.replace(/[\p{Cc}\p{Cs}]/gu, "\ufffd").trim() ?? "", 100) || undefined,
    groups: readGroups(provider.groupsClaim, sources),
  };
}

/** Some providers send the flag as text, and Entra has its own. */
const vouches = (claims: Claims) => [true, "true"].includes((claims.email_verified ?? claims.xms_edov) as string);

function readGroups(claim: string, sources: Claims[]): Person["groups"] {
  const lists = sources
    .map((claims) => claims[claim])
    .filter((list) => typeof list === "string" || Array.isArray(list));
  if (lists.length > 0) return new Set(lists.flat().map((name) => groupNameKey(String(name).trim())));
  const isElsewhere = ({ _claim_names: names, hasgroups }: Claims) =>
    Boolean(hasgroups) || (isJsonObject(names) && claim in names);
  return sources.some(isElsewhere) ? "overflowed" : "absent";
}
