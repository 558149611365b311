import { digest } from "@/server/platform/crypto/tokens";
import type { ApiKey } from "@/server/platform/database/generated/sqlite/client";
import { newId } from "@/server/platform/ids";
import type { KeyLimits, Scope } from "./caller";

const toSet = (json: string | null) => (json === null ? undefined : new Set(JSON.parse(json) as string[]));
const toJson = (names: ReadonlySet<string> | undefined) => (names ? JSON.stringify([...names]) : null);

export function limitsOfRow(row: ApiKey): KeyLimits {
  return {
    scopes: JSON.parse(row.scopes) as Scope[],
    allowedServices: toSet(row.allowedServices),
    allowedTools: toSet(row.allowedTools),
    requireConfirmation: row.requireConfirmation,
    rateLimitPerMinute: row.rateLimitPerMinute ?? undefined,
    expiresAt: row.expiresAt ?? undefined,
  };
}

interface NewKey {
  organizationId: string;
  memberId: string;
  name: string;
  apiKey: string;
  limits: KeyLimits;
}

export function newKeyRow({ apiKey, limits, ...owner }: NewKey): ApiKey {
  return {
    ...owner,
    id: newId(),
    hash: digest(apiKey),
    hint: apiKey.slice(-4),
    scopes: JSON.stringify(limits.scopes),
    allowedServices: toJson(limits.allowedServices),
    allowedTools: toJson(limits.allowedTools),
    requireConfirmation: limits.requireConfirmation,
    rateLimitPerMinute: limits.rateLimitPerMinute ?? null,
    expiresAt: limits.expiresAt ?? null,
    revokedAt: null,
    lastUsedAt: null,
    clientId: null,
    createdAt: new Date(),
  };
}
