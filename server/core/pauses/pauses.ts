import type { Pause } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Effect } from "@/server/providers/provider";
import type { Caller } from "../identity/caller";
import type { Operation } from "../operations/operation";
import type { Tenants } from "../tenancy/tenants";

export const pauseTypes = ["key", "agent", "connection", "writes"] as const;
export type PauseType = (typeof pauseTypes)[number];

/** One organization's, by the id of what is paused. */
export type Pauses = ReadonlyMap<string, Pause>;

export async function loadPauses(rows: ScopedTransaction, targetIds?: string[]): Promise<Pauses> {
  const found = await rows.pause.findMany({ where: { targetId: { in: targetIds } } });
  return new Map(found.map((pause) => [pause.targetId, pause]));
}

export function pausesOf(tenants: Tenants, organizationId: string): Promise<Pauses> {
  return tenants.cached(organizationId, "pauses", "all", loadPauses);
}

/** The pause that stops this caller, or a call of theirs on this connection or with this effect. */
export function findPause(
  pauses: Pauses,
  { key, member, organization }: Caller,
  connectionId?: string | null,
  effect?: Effect,
): Pause | undefined {
  if (pauses.size === 0) return undefined;
  const ids = [member.id, key?.id, connectionId, effect === "write" && organization.id];
  return ids.map((id) => (id ? pauses.get(id) : undefined)).find((pause) => pause !== undefined);
}

export function requireUnpaused(pauses: Pauses, caller: Caller, connectionId?: string | null, effect?: Effect): void {
  const pause = findPause(pauses, caller, connectionId, effect);
  if (pause) throw paused(pause);
}

const pausedThings: Record<PauseType, string> = {
  key: "this key",
  agent: "this agent",
  connection: "this connection",
  writes: "all of the organization's writes",
};

export function paused({ type, targetId, reason, pausedByName, createdAt }: Pause): ToolgateError {
  const what = `${pausedByName} paused ${pausedThings[type as PauseType]}${reason ? ` (${reason})` : ""}.`;
  return new ToolgateError("PAUSED", `${what} Tell your user, and don't retry until it is resumed.`, {
    paused: type,
    target_id: targetId,
    reason,
    paused_by: pausedByName,
    paused_at: createdAt.toISOString(),
  });
}

const aboutOneself = new Set(["health_check", "get_me"]);

/** A paused key may have leaked, so it can still see the catalog and itself, but nobody's data. */
export function isOpenWhilePaused({ name, scope, annotations }: Operation): boolean {
  return annotations.readOnlyHint && (scope === "integrations:read" || aboutOneself.has(name));
}
