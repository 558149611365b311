import type { Group } from "@/server/platform/database/generated/sqlite/client";
import { insertRows } from "@/server/platform/database/insert-rows";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { piecesOf } from "@/server/platform/pieces";
import { deleteRulesOf } from "../access/delete-rules";
import { settleSkillsOf } from "../skills/departures";
import { escalation, type Guarded } from "../access/escalation-guard";
import { limitsItsMembers } from "../access/outlooks";
import type { Changing } from "../audit/change";
import { endConnectionsOf } from "../connections/end-connections";
import { followsProvider, loadRules } from "../identity/load-callers";

// Every change to a group goes through here, from an admin or from the identity provider, so each is recorded alike.

const recorded = ({ name, ssoGroup }: Group) => ({ name, sso_group: ssoGroup });

export const groupNameKey = (name: string) => name.normalize("NFC").toLowerCase();

export async function requireGroup(rows: ScopedTransaction, id: string): Promise<Group> {
  const group = await rows.group.findUnique({ where: { id } });
  if (!group) throw new ToolgateError("NOT_FOUND", `No group has the id \`${id}\`. Call list_groups for the ids.`);
  return group;
}

async function requireFreeName(rows: ScopedTransaction, id: string, name: string): Promise<string> {
  const nameKey = groupNameKey(name);
  const holder = await rows.group.findFirst({ where: { nameKey, id: { not: id } } });
  if (holder)
    throw new ToolgateError("CONFLICT", `There is already a group named "${holder.name}".`, { group_id: holder.id });
  return nameKey;
}

type GroupEdit = Partial<Pick<Group, "name" | "ssoGroup" | "scimAttributes">>;

export async function addGroup(
  { rows, record }: Changing,
  group: GroupEdit & Pick<Group, "id" | "organizationId" | "name">,
): Promise<void> {
  const created = await rows.group.create({
    data: { ...group, nameKey: await requireFreeName(rows, group.id, group.name) },
  });
  record({ type: "group", subjectId: group.id, after: recorded(created) });
}

export async function editGroup({ rows, record }: Changing, group: Group, edit: GroupEdit): Promise<void> {
  const nameKey = await requireFreeName(rows, group.id, edit.name ?? group.name);
  const after = await rows.group.update({ where: { id: group.id }, data: { ...edit, nameKey } });
  const isSame = after.name === group.name && after.ssoGroup === group.ssoGroup;
  if (!isSame) record({ type: "group", subjectId: group.id, before: recorded(group), after: recorded(after) });
}

export async function deleteGroup(changing: Changing, group: Group): Promise<void> {
  await deleteGroupMemberships(changing, { groupId: group.id });
  await deleteRulesOf(changing, group.id);
  await settleSkillsOf(changing, group.id);
  await endConnectionsOf(changing, group.id);
  await changing.rows.group.delete({ where: { id: group.id } });
  changing.record({ type: "group", subjectId: group.id, before: recorded(group) });
}

/** For a member or group that is going away. */
export async function deleteGroupMemberships(
  { rows, record }: Changing,
  where: { memberId: string } | { groupId: string },
): Promise<void> {
  const select = { memberId: true, group: { select: { id: true, name: true } } };
  for (const { memberId, group } of await rows.groupMember.findMany({ where, select }))
    record({ type: "group_member", subjectId: memberId, targetId: group.id, before: { group: group.name } });
  await rows.groupMember.deleteMany({ where });
}

/** The provider undoes a hand edit unseen, so a limit that rests on one doesn't last. It never moves agents. */
export async function requireHandEditable(
  { rows, author }: Pick<Guarded, "rows" | "author">,
  group: Group,
  memberIds: string[],
): Promise<void> {
  if (author.member.role === "owner" || !followsProvider(group)) return;
  const limits = [...(await loadRules(rows, [group.id])).values()].some(limitsItsMembers);
  if (!limits || (await rows.member.count({ where: { id: { in: memberIds }, kind: "person" } })) === 0) return;
  throw escalation(`"${group.name}" limits its members, and the identity provider decides which people are in it.`);
}

/** Takes members of this organization. It adds and removes, and never replaces, so two editors lose nothing. */
export async function changeGroupMembers(
  { rows, record }: Changing,
  group: Pick<Group, "id" | "organizationId" | "name">,
  edit: { add?: string[]; remove?: string[] },
): Promise<void> {
  const { id: groupId, organizationId } = group;
  const present = new Set(
    (await rows.groupMember.findMany({ where: { groupId }, select: { memberId: true } })).map(
      ({ memberId }) => memberId,
    ),
  );
  const added = [...new Set(edit.add)].filter((id) => !present.has(id));
  const removed = [...new Set(edit.remove)].filter((id) => present.has(id));
  await insertRows(
    rows,
    "GroupMember",
    added.map((memberId) => ({ organizationId, groupId, memberId })),
  );
  for await (const ids of piecesOf(removed))
    await rows.groupMember.deleteMany({ where: { groupId, memberId: { in: ids } } });

  const names = { type: "group_member", targetId: groupId } as const;
  const membership = { group: group.name };
  for (const subjectId of added) record({ ...names, subjectId, after: membership });
  for (const subjectId of removed) record({ ...names, subjectId, before: membership });
}
