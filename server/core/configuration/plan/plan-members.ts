import type { Member as MemberRow } from "@/server/platform/database/generated/sqlite/client";
import { insertRows } from "@/server/platform/database/insert-rows";
import { requireManageable, requireUnlimitedKey } from "../../access/actions";
import type { Guarded } from "../../access/escalation-guard";
import { noRules, type Member } from "../../identity/caller";
import { changeMember } from "../../people/member-operations";
import { recordedMember, wasRemoved } from "../../people/memberships";
import { inheritSpendingLimits } from "../../wallet/raising";
import { unless } from "../export/defaults";
import { describeStanding } from "../export/export-file";
import { nameKey, type ConfigurationFile, type MemberEntry } from "../file-schema";
import type { Path } from "../file/faults";
import { fault, orderedIds, type Plan } from "./plan";
import type { Roll } from "./roll";

/** Agents have no address, so namesakes are matched in the order of their creation. */
function matchAgents(plan: Plan, entries: { name: string }[]): (Member | undefined)[] {
  const namesakes = new Map<string, Member[]>();
  for (const { member } of plan.snapshot.members) {
    const key = nameKey(member.name);
    if (member.kind === "agent" && !namesakes.get(key)?.push(member)) namesakes.set(key, [member]);
  }
  const counts = new Map<string, number>();
  return entries.map(({ name }, index) => {
    const key = nameKey(name);
    const [known = [], count = 0] = [namesakes.get(key), counts.get(key)];
    counts.set(key, count + 1);
    const problem = `The file has more agents named "${name}" than are here, so there is no telling which is which.`;
    if (count > 0 && count === known.length)
      plan.refuse(["agents", index], fault(`${problem} Give each a name of its own.`));
    return known[count];
  });
}

async function addMembers(guarded: Guarded, members: MemberRow[]): Promise<void> {
  const { rows, record } = guarded;
  await insertRows(rows, "Member", members);
  for (const row of members) record({ type: "member", subjectId: row.id, after: recordedMember(row) });
  // People get theirs with their link. If one agent inherits no limit, none does.
  for (const { id, name } of members.filter(({ kind }) => kind === "agent"))
    if ((await inheritSpendingLimits(guarded, { id, name, kind: "agent" })) === 0) break;
}

/** A sponsor has to have joined, which people whom a file creates have not. */
function sponsorFor(plan: Plan, { sponsor }: { sponsor?: string }, presentId: string, roll: Roll): string {
  if (!sponsor) return presentId;
  const { id, accountId, status } = roll.members.require(sponsor);
  if (id === presentId || (accountId && status === "active")) return id;
  const standIn = roll.names.members.get(presentId) ?? "";
  plan.warnings.add(
    `${sponsor} has not joined or is suspended, so ${standIn} answers for their agents. Apply again once they are active.`,
  );
  return presentId;
}

/** A file in version control outlives the removal of someone whom it lists. */
async function warnOfReturns({ context, warnings }: Plan, added: MemberRow[]): Promise<void> {
  const emails = new Set(added.flatMap(({ email }) => email ?? []));
  if (emails.size === 0) return;
  const where = { ...wasRemoved(""), email: undefined };
  for (const { email } of await context.rows.member.findMany({ where, select: { email: true } }))
    if (email && emails.has(email))
      warnings.add(
        `${email} was removed, and this lets them join again. If that is not meant, take them out of the file.`,
      );
}

export async function planMembers(plan: Plan, { people, agents }: ConfigurationFile, roll: Roll): Promise<void> {
  const { author, members, sponsorIds } = plan.snapshot;
  const { names } = roll;
  const unlisted = new Map(members.map(({ member }) => [member.id, member]));
  for (const [id, member] of unlisted) roll.members.set(names.members.get(id) ?? "", member);
  const nextId = orderedIds((people?.length ?? 0) + (agents?.length ?? 0));
  const added: MemberRow[] = [];
  const edits: [id: string, edit: Parameters<typeof changeMember>[2]][] = [];

  function planMember(entry: MemberEntry, old: Member | undefined, path: Path): void {
    const isPerson = "email" in entry;
    const [kind, label] = isPerson
      ? (["person", entry.email] as const)
      : (["agent", entry.alias ?? entry.name] as const);
    const { role } = entry;
    const [id, status] = [old?.id ?? nextId(), entry.suspended ? ("suspended" as const) : ("active" as const)];
    const name = isPerson ? (entry.name ?? old?.name ?? label) : (old?.name ?? entry.name);
    const member: Member = { ...(old ?? { ...noRules, isOperator: false }), id, kind, name, role, status };
    unlisted.delete(id);
    roll.members.set(label, member);
    names.members.set(id, label);
    roll.ruled.push({ type: "member", subject: member, label, entry, path });

    // An agent that creates another answers through its own sponsor.
    const presentId = sponsorIds.get(old ? id : author.member.id) ?? author.member.id;
    const sponsorId = isPerson ? undefined : sponsorFor(plan, entry, presentId, roll);
    const describe = (one: Member, itsSponsorId?: string) => ({
      name: isPerson ? unless(one.name, label) : undefined,
      ...{ ...describeStanding(one), role: one.role },
      sponsor: isPerson ? undefined : names.members.get(itsSponsorId ?? ""),
    });
    const sides = { before: old && describe(old, presentId), after: describe(member, sponsorId) };
    if (!plan.note({ type: kind, name: label, path, needs: isPerson ? "members:Manage" : "agents:Manage", ...sides }))
      return;
    if (old) {
      requireManageable(author.member, old);
      edits.push([id, { name, role, status, sponsor_id: unless(sponsorId, presentId) }]);
      return;
    }
    if (isPerson) requireUnlimitedKey(author, "add a person");
    plan.newSubjectIds.push(id);
    added.push({
      ...{ id, organizationId: author.organization.id, kind, name, role, status, createdAt: new Date() },
      ...{ email: isPerson ? label : null, sponsorId: sponsorId ?? null },
      ...{ accountId: null, formerAccountId: null, timeZone: null, contactEmail: null, scimAttributes: null },
    });
  }

  for (const [index, entry] of people?.entries() ?? []) {
    const [path, old] = [["people", index], roll.members.get(entry.email)];
    await plan.attempt(path, () => planMember(entry, old?.kind === "person" ? old : undefined, path));
  }
  const matches = matchAgents(plan, agents ?? []);
  for (const [index, entry] of agents?.entries() ?? []) {
    const [path, label] = [["agents", index], entry.alias ?? entry.name];
    await plan.attempt(path, () => {
      if (roll.members.get(label)?.kind === "person")
        throw fault(`"${label}" is a person's address. Give the agent an \`alias\`.`);
      planMember(entry, matches[index], path);
      // The plan speaks of it by its alias alone.
      if (label !== entry.name && !/^ \(\d+\)$/.test(label.replace(entry.name, "")))
        plan.warnings.add(`"${label}" is the agent "${entry.name}".`);
    });
  }
  // Removal ends keys and sign-ins for good, so no file does it.
  for (const { id, kind } of unlisted.values())
    if (kind === "person" ? people : agents) plan.kept.push({ type: kind, name: names.members.get(id) ?? "" });
  await warnOfReturns(plan, added);
  if (added.some(({ kind }) => kind === "person"))
    plan.warnings.add(
      "New people get no link. Send each one from the Members page, or let them join by single sign-on.",
    );
  if (added.some(({ kind }) => kind === "agent"))
    plan.warnings.add("New agents have no keys. Create those on each agent's page.");

  plan.write("subjects", (guarded) => addMembers(guarded, added));
  // A new owner comes before the old one steps down. Otherwise people come first, since they are the agents' sponsors.
  const isOwner = ([, { role, status }]: (typeof edits)[number]) => Number(role === "owner" && status === "active");
  for (const [id, edit] of edits.sort((a, b) => isOwner(b) - isOwner(a)))
    plan.write("standing", (guarded) => changeMember(guarded, id, edit));
}
