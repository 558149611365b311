import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { Changing } from "../audit/change";
import { hasScope, scopes } from "./caller";
import { keyChange } from "./key-description";
import { limitsOfRow } from "./key-rows";

// Whoever makes a key has seen it, and can see every key that is then made with it. The history says who did.

/** The members who made this key, or a key that it was made with. */
export async function makersOf(rows: ScopedTransaction, keyId: string): Promise<string[]> {
  const making = await rows.changeRecord.findFirst({
    where: { type: "key", targetId: keyId, before: null },
    select: { authorId: true, keyId: true },
  });
  if (!making?.authorId) return [];
  return [making.authorId, ...(making.keyId ? await makersOf(rows, making.keyId) : [])];
}

/**
 * Takes the admin scope, for good, from the agents' keys that a member made, or else they could let themselves back in.
 * The keys go on running tools. Answers the agents' ids.
 */
export async function disarmKeysMadeBy({ rows, record }: Changing, memberId: string): Promise<string[]> {
  // Revoked ones too, for the keys that were made with them.
  const keys = await rows.apiKey.findMany({
    where: { member: { kind: "agent" }, OR: [{ scopes: { contains: '"admin"' } }, { scopes: { contains: '"all"' } }] },
  });
  const makings = await rows.changeRecord.findMany({
    where: { type: "key", targetId: { in: keys.map(({ id }) => id) }, before: null },
    select: { targetId: true, authorId: true, keyId: true, revision: true },
  });
  const seen = new Set<string | null>();
  for (const { targetId, authorId, keyId } of makings.sort((a, b) => a.revision - b.revision))
    if (authorId === memberId || seen.has(keyId)) seen.add(targetId);

  // Their own keys follow their own status and role.
  const held = keys.filter((key) => seen.has(key.id) && key.memberId !== memberId);
  for (const key of held.filter(({ revokedAt }) => !revokedAt)) {
    const kept = scopes.filter((scope) => scope !== "admin" && scope !== "all" && hasScope(limitsOfRow(key), scope));
    record(keyChange(key, await rows.apiKey.update({ where: { id: key.id }, data: { scopes: JSON.stringify(kept) } })));
  }
  return [...new Set(held.map((key) => key.memberId))];
}
