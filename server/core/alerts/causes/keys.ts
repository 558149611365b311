import { dayMs } from "@/server/platform/limits";
import { inUtc, type Check, type Finding } from "../finding";

// Expiry is when the trouble starts, so an alert outlasts it.
const daysAfterExpiry = 7;

export function keysExpiring(now: Date, withinDays: number) {
  const inDays = (days: number) => new Date(now.getTime() + days * dayMs);
  const expiresAt = { gt: inDays(-daysAfterExpiry), lte: inDays(withinDays) };
  // A connected app has no key to rotate: it asks its user to sign in again.
  return { revokedAt: null, clientId: null, expiresAt, member: { status: "active" } };
}

export async function findExpiringKeys({ rows, settings, now, unresolved }: Check): Promise<Finding[]> {
  const where = keysExpiring(now, settings.key_warning_days);
  const fields = { id: true, memberId: true, name: true, createdAt: true, expiresAt: true } as const;
  const keys = await rows.apiKey.findMany({
    where,
    select: { ...fields, member: { select: { name: true } } },
    orderBy: [{ expiresAt: "asc" }, { id: "asc" }],
  });
  if (keys.length === 0) return [];
  // Rotating a key makes a newer one of the same name.
  const siblings = await rows.apiKey.groupBy({
    by: ["memberId", "name"],
    where: {
      revokedAt: null,
      clientId: null,
      member: { keys: { some: { revokedAt: null, expiresAt: where.expiresAt } } },
    },
    _max: { createdAt: true },
  });
  const newest = new Map(siblings.map(({ memberId, name, _max }) => [memberId + name, Number(_max.createdAt)]));

  return keys.flatMap(({ id, memberId, name, createdAt, expiresAt, member }) => {
    const [cause, expiry] = [`key ${id}`, expiresAt as Date];
    const isReplaced = (newest.get(memberId + name) ?? 0) > createdAt.getTime();
    const isShortLived = expiry.getTime() - createdAt.getTime() <= dayMs;
    const hasExpired = expiry <= now;
    if (isReplaced || isShortLived || (hasExpired && !unresolved.has(cause))) return [];
    return {
      kind: "expiring_key",
      cause,
      title: `The key ${name === member.name ? "" : `"${name}" `}of ${member.name} ${hasExpired ? "has expired" : "expires soon"}`,
      detail: `It ${hasExpired ? "stopped" : "stops"} working at ${inUtc(expiry)}. Rotate it, or revoke it if it is not needed.`,
      path: `/members/${memberId}?tab=keys&peek=${id}`,
    };
  });
}
