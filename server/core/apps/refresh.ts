import type { Grant } from "@/server/platform/database/generated/sqlite/client";
import type { Core } from "../core";
import { appLimits } from "./app-limits";
import { endGrant, nextIdleAt, standingGrants } from "./grant-store";
import { refusal } from "./refusal";
import { keyHashOf, readToken } from "./signed-tokens";

export const isWithinGrace = (spentAtMs: number) => Date.now() - spentAtMs <= appLimits.graceSeconds * 1000;

/** The grant that a refresh token, spent or not, was issued for. */
export async function findRefreshable(core: Core, token: string) {
  const claims = readToken(core.keyring, "refresh", token);
  if (!claims) throw refusal("invalid_grant", "This is no refresh token of this server's. Connect the app again.");
  const key = await core.database.client.apiKey.findFirst({
    where: { hash: keyHashOf(claims.handle), ...standingGrants() },
    include: { grant: true, member: { select: { status: true } } },
  });
  if (!key?.grant) throw refusal("invalid_grant", "This grant was revoked or has expired. Connect the app again.");
  return { ...claims, key, grant: key.grant };
}

export type Refreshable = Awaited<ReturnType<typeof findRefreshable>>;

/**
 * Spends a refresh token, and answers the generation of the one to give for it. A token that was spent a moment ago
 * gets the newest again, so that racers end up on one chain, and a thief who joins them is still found out later.
 */
export async function rotate(core: Core, { key, grant, generation }: Refreshable, address: string): Promise<number> {
  const grants = core.tenants.rows(key.organizationId).grant;
  const spentTimes = ({ recentRefreshes }: Grant) => JSON.parse(recentRefreshes) as number[];
  if (key.member.status !== "active") throw refusal("invalid_grant", "This member is suspended. Ask an admin.");

  if (generation === grant.generation) {
    const recent = [...spentTimes(grant).filter(isWithinGrace), Date.now()].slice(-appLimits.refreshesInGrace);
    const { count } = await grants.updateMany({
      where: { keyId: key.id, generation },
      data: { generation: generation + 1, recentRefreshes: JSON.stringify(recent), idleAt: nextIdleAt() },
    });
    if (count === 1) return generation + 1;
  }
  const newest = await grants.findUniqueOrThrow({ where: { keyId: key.id } });
  const spentAtMs = generation < newest.generation ? spentTimes(newest).at(generation - newest.generation) : undefined;
  if (spentAtMs !== undefined && isWithinGrace(spentAtMs)) return newest.generation;
  await endGrant(core, key, "token_reuse", address);
  throw refusal("invalid_grant", "This refresh token was used before, so its grant has ended. Connect the app again.");
}
