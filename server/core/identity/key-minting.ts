import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";
import { hasScope, type Caller, type KeyLimits, type Organization, type Scope } from "./caller";

export const defaultScopes: Scope[] = ["integrations:read", "tasks:create", "skills:read", "skills:write"];

/** The limits of a new key. What is not asked for is inherited from the minting key; what is wider is refused. */
export function decideKeyLimits(minter: Caller, asked: Partial<KeyLimits>, nowMs: number): KeyLimits {
  const own = minter.key;
  requireWithinOrganization(minter.organization, asked, nowMs);
  const latestExpiry = latestExpiryOf(minter, nowMs);
  const limits: KeyLimits = {
    scopes: [...new Set(asked.scopes ?? defaultScopes.filter((scope) => hasScope(own, scope)))],
    allowedServices: asked.allowedServices ?? own?.allowedServices,
    allowedTools: asked.allowedTools ?? own?.allowedTools,
    requireConfirmation: asked.requireConfirmation ?? true,
    rateLimitPerMinute: asked.rateLimitPerMinute,
    expiresAt: asked.expiresAt ?? (Number.isFinite(latestExpiry) ? new Date(latestExpiry) : undefined),
  };
  const wider = own && findWiderLimit(limits, own);
  if (wider) {
    const message = `A key can't create a key that is wider in \`${wider}\`. Narrow it, or create the key in the dashboard.`;
    throw new ToolgateError("PERMISSION_DENIED", message, { rule: "key", limit: wider });
  }
  if (minter.member.role !== "member") return limits;

  const ownRate = rateLimitOf(minter);
  if ((limits.rateLimitPerMinute ?? 0) > ownRate) {
    const message = `Only an owner or admin can give a key more than your own ${ownRate} calls a minute.`;
    throw new ToolgateError("PERMISSION_DENIED", message, { rule: "role_default", limit: "rate_limit_per_minute" });
  }
  return { ...limits, rateLimitPerMinute: limits.rateLimitPerMinute ?? own?.rateLimitPerMinute };
}

/** In milliseconds, and infinite if nothing limits it. */
export function latestExpiryOf({ organization, key }: Caller, nowMs: number): number {
  return Math.min(nowMs + (organization.maxKeyLifetimeDays ?? Infinity) * dayMs, key?.expiresAt?.getTime() ?? Infinity);
}

function requireWithinOrganization(
  { maxKeyLifetimeDays: days, forceConfirmation }: Organization,
  asked: Partial<KeyLimits>,
  nowMs: number,
): void {
  if (forceConfirmation && asked.requireConfirmation === false) {
    throw invalidArgument("require_confirmation", "must be true: the organization forces confirmation on all keys");
  }
  if (days && asked.expiresAt && asked.expiresAt.getTime() > nowMs + days * dayMs) {
    throw invalidArgument("expires_at", `must be within ${days} days, the organization's longest lifetime for a key`);
  }
}

export function rateLimitOf({ key, organization }: Caller): number {
  return key?.rateLimitPerMinute ?? organization.terms.callsPerMinute;
}

function findWiderLimit(limits: KeyLimits, own: KeyLimits): string | undefined {
  if (!limits.scopes.every((scope) => hasScope(own, scope))) return "scopes";
  if (!isWithin(limits.allowedServices, own.allowedServices)) return "allowed_services";
  if (!isWithin(limits.allowedTools, own.allowedTools)) return "allowed_tools";
  if (own.requireConfirmation && !limits.requireConfirmation) return "require_confirmation";
  if (own.expiresAt && (!limits.expiresAt || limits.expiresAt > own.expiresAt)) return "expires_at";
  return undefined;
}

function isWithin(names: ReadonlySet<string> | undefined, bound: ReadonlySet<string> | undefined): boolean {
  return !bound || (names !== undefined && [...names].every((name) => bound.has(name)));
}
