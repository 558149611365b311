import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { mayUseConnection, nameOf } from "../connections/connection-access";
import { toSaved, withGrants, type SavedConnection } from "../connections/connection-view";
import type { Caller } from "../identity/caller";
import { notRemoved } from "../identity/load-callers";

// A shared connection is a right too: whoever may not use one can't give it, through a group, a role or a key.

type Shared = SavedConnection & { right: string };

async function loadRestricted(rows: ScopedTransaction): Promise<Shared[]> {
  const found = await rows.connection.findMany({
    where: { memberId: null, audience: { not: "everyone" } },
    include: { ...withGrants, service: { select: { name: true } } },
  });
  return found.map((row) => ({ ...toSaved(row), right: `the connection "${nameOf(row)}" to \`${row.service.name}\`` }));
}

/** One that `holder` may use and `ceiling` may not, in words. */
export async function findConnectionBeyond(rows: ScopedTransaction, ceiling: Caller, holder: Caller) {
  return (await loadRestricted(rows)).find((one) => mayUseConnection(holder, one) && !mayUseConnection(ceiling, one))
    ?.right;
}

/** By a key that is new if they are: members, and whoever an identity provider may put in a group. */
async function loadHolders(rows: ScopedTransaction, { audience, grantedIds }: SavedConnection) {
  const granted = { in: [...grantedIds] };
  const ways = [
    { id: granted },
    { groups: { some: { groupId: granted } } },
    ...(audience === "admins" ? [{ role: { not: "member" } }] : []),
  ];
  const members = await rows.member.findMany({ where: { OR: ways, ...notRemoved }, select: { id: true, name: true } });
  const groups = await rows.group.findMany({ where: { id: granted, ssoGroup: { not: null } } });
  return new Map([
    ...members.map(({ id, name }) => [id, name] as const),
    ...groups.map(({ id, name, ssoGroup }) => [`${id} ${ssoGroup}`, `whoever joins "${name}"`] as const),
  ]);
}

/**
 * Reads who holds the connections that `ceiling` may not use. The function that it answers reads them again, and
 * describes a gain: anyone's, or only that of the member `onlyId`.
 */
export async function watchConnections(rows: ScopedTransaction, ceiling: Caller, onlyId?: string) {
  const before = new Map<string, Map<string, string>>();
  for (const one of await loadRestricted(rows))
    if (!mayUseConnection(ceiling, one)) before.set(one.id, await loadHolders(rows, one));
  return async (): Promise<string | undefined> => {
    if (before.size === 0) return undefined;
    const after = new Map((await loadRestricted(rows)).map((one) => [one.id, one]));
    for (const [id, held] of before) {
      const now = after.get(id);
      if (!now) return `That would open a connection that ${ceiling.member.name} may not use to everyone.`;
      const gainer = [...(await loadHolders(rows, now))].find(([key]) => !held.has(key) && key === (onlyId ?? key));
      if (gainer) return `That would give ${gainer[1]} ${now.right}, which ${onlyId ? "they" : "you"} may not use.`;
    }
    return undefined;
  };
}
