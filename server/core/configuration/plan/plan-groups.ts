import { requireManageable } from "../../access/actions";
import { requireNoOwnerAmong } from "../../access/subjects";
import { noRules, type Member } from "../../identity/caller";
import { followsProvider } from "../../identity/load-callers";
import { addGroup, changeGroupMembers, deleteGroup, editGroup, requireHandEditable } from "../../people/groups";
import { describeRules, named } from "../export/describe-rules";
import { membersOfGroups } from "../export/export-file";
import { nameKey, type ConfigurationFile } from "../file-schema";
import type { Path } from "../file/faults";
import type { Snapshot } from "../snapshot";
import { orderedIds, type Plan } from "./plan";
import type { Roll } from "./roll";

type Group = Snapshot["groups"][number];

const needs = "groups:Manage";
const idsOf = (members: Member[]) => members.map(({ id }) => id);

async function planGroupMembers(plan: Plan, listed: string[], path: Path, group: Group, present: Member[], roll: Roll) {
  const wanted = new Map<string, Member>();
  for (const [index, name] of listed.entries()) {
    const member = await plan.attempt([...path, index], () => roll.members.require(name));
    if (member) wanted.set(member.id, member);
  }
  const itemOf = ({ id }: Member) =>
    ({ type: "group_member", name: roll.names.members.get(id) ?? "", subject: group.name }) as const;
  const leaving = present.filter((member) => {
    if (wanted.delete(member.id)) return false;
    if (member.kind === "agent" || !followsProvider(group))
      return plan.note({ ...itemOf(member), path, needs, before: {} });
    // The identity provider put them there, and a limit may rest on that.
    plan.kept.push(itemOf(member));
    return false;
  });
  const joining = [...wanted.values()].filter((member) => plan.note({ ...itemOf(member), path, needs, after: {} }));
  for (const { id } of joining) roll.joinedGroups.set(id, [...(roll.joinedGroups.get(id) ?? []), group]);
  const moved = [...joining, ...leaving];
  if (moved.length === 0) return;
  await plan.attempt(path, () => {
    for (const member of moved) requireManageable(plan.snapshot.author.member, member);
  });
  plan.write("standing", async (guarded) => {
    await requireHandEditable(guarded, group, idsOf(moved));
    await changeGroupMembers(guarded, group, { add: idsOf(joining), remove: idsOf(leaving) });
  });
}

async function planOmitted(plan: Plan, group: Group, members: Member[], roll: Roll): Promise<void> {
  const { context, snapshot } = plan;
  const [item, path] = [{ type: "group", name: group.name } as const, ["groups"]];
  // A SCIM client made it, and would miss it.
  if (group.scimAttributes !== null) return void plan.kept.push(item);
  const before = { members: named(idsOf(members), roll.names.members), ...describeRules(group, roll.names, snapshot) };
  if (!plan.note({ ...item, path, needs, before })) return;
  await plan.attempt(path, () => requireNoOwnerAmong(context.rows, snapshot.author, [group.id]));
  roll.groups.delete(group.name);
  plan.write("departures", (guarded) => deleteGroup(guarded, group));
}

export async function planGroups(plan: Plan, { groups: entries }: ConfigurationFile, roll: Roll): Promise<void> {
  const { snapshot } = plan;
  const organizationId = snapshot.author.organization.id;
  const stored = new Map(snapshot.groups.map((group) => [group.nameKey, group]));
  for (const group of stored.values()) roll.groups.set(group.name, group);
  if (!entries) return;
  const members = membersOfGroups(snapshot);
  const nextId = orderedIds(entries.length);
  let previous: Group | undefined;
  for (const [index, entry] of entries.entries()) {
    const [key, path] = [nameKey(entry.name), ["groups", index]];
    const old = stored.get(key);
    stored.delete(key);
    const ssoGroup = entry.sso_group ?? null;
    const fresh = {
      id: nextId(),
      organizationId,
      name: entry.name,
      nameKey: key,
      scimAttributes: null,
      createdAt: new Date(),
    };
    const group = { ...noRules, ...(old ?? fresh), ssoGroup };
    const { id, name } = group;
    roll.groups.set(name, group);
    roll.names.groups.set(id, name);
    roll.ruled.push({ type: "group", subject: group, label: name, entry, path });
    if (entry.parameter_policies.length > 0) {
      if (previous && previous.id > id)
        plan.warnings.add(
          `"${name}" is older than "${previous.name}" here, so where both set one value, its value wins.`,
        );
      previous = group;
    }

    const before = old && { sso_group: old.ssoGroup ?? undefined };
    if (plan.note({ type: "group", name, path, needs, before, after: { sso_group: entry.sso_group } })) {
      // A mapping moves people in and out later, when nobody is there to check against.
      if (ssoGroup !== (old?.ssoGroup ?? null)) plan.may("owner", [...path, "sso_group"]);
      if (!old) plan.newSubjectIds.push(id);
      plan.write("subjects", (guarded) =>
        old ? editGroup(guarded, old, { ssoGroup }) : addGroup(guarded, { id, organizationId, name, ssoGroup }),
      );
    }
    await planGroupMembers(plan, entry.members, [...path, "members"], group, members.get(id) ?? [], roll);
  }
  for (const group of stored.values()) await planOmitted(plan, group, members.get(group.id) ?? [], roll);
}
