import type { Member as MemberRow, Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { deleteRulesOf } from "../access/delete-rules";
import { deleteContextOf } from "../context/departures";
import { settleSkillsOf } from "../skills/departures";
import type { Topic } from "../tenancy/tenants";
import type { Changing } from "../audit/change";
import { endConnectionsOf } from "../connections/end-connections";
import type { Member, MemberStatus, Role } from "../identity/caller";
import { keyChange } from "../identity/key-description";
import { disarmKeysMadeBy } from "../identity/key-makers";
import { notRemoved } from "../identity/load-callers";
import { returnWorkflowsTo, settleWorkflowsOf } from "../workflows/departures";
import { deleteGroupMemberships } from "./groups";

// Every change to a membership goes through here, from an admin or from the identity provider, so each is recorded alike.

/** How the history holds a member. */
export interface RecordedMember {
  name: string;
  kind: Member["kind"];
  role: Role;
  status: MemberStatus;
  email: string | null;
  /** False while a person's membership waits for them. */
  joined: boolean;
  sponsor_id: string | null;
}

export function recordedMember({ name, kind, role, status, email, accountId, sponsorId }: MemberRow): RecordedMember {
  return {
    name,
    kind,
    role,
    status,
    email,
    joined: kind === "agent" || accountId !== null,
    sponsor_id: sponsorId,
  } as RecordedMember;
}

type NewMember = Pick<MemberRow, "id" | "organizationId" | "name"> &
  Partial<Pick<MemberRow, "email" | "contactEmail" | "accountId" | "sponsorId" | "scimAttributes">> & {
    kind: Member["kind"];
    role: Role;
  };

/** What giving a membership its account makes stale. */
export const joinTopics: Topic[] = ["access", "workflows"];

export async function addMember(changing: Changing, member: NewMember): Promise<void> {
  const { rows, record } = changing;
  if (member.email) await requireFreeEmail(rows, member.email);
  const created = await rows.member.create({ data: { ...member, status: "active" } });
  record({ type: "member", subjectId: created.id, after: recordedMember(created) });
  if (member.accountId) await returnWorkflowsTo(changing, created.id, member.accountId);
}

async function requireFreeEmail(rows: ScopedTransaction, email: string): Promise<void> {
  const holder = await rows.member.findFirst({ where: { email, ...notRemoved } });
  if (!holder) return;
  const state = holder.accountId ? "is already a member" : "is already invited";
  throw new ToolgateError("CONFLICT", `${email} ${state}.`, { user_id: holder.id });
}

/** Matches the ended memberships under an address. A withdrawn invitation is none. */
export const wasRemoved = (email: string) => ({
  email,
  status: "removed",
  OR: [{ formerAccountId: { not: null } }, { scimAttributes: { not: null } }],
});

type MemberEdit = Partial<
  Pick<MemberRow, "name" | "email" | "accountId" | "formerAccountId" | "sponsorId" | "scimAttributes">
> & {
  role?: Role;
  status?: MemberStatus;
};

export async function editMember(changing: Changing, id: string, edit: MemberEdit): Promise<void> {
  const { rows, record } = changing;
  const before = await rows.member.findUniqueOrThrow({ where: { id } });
  const after = await rows.member.update({ where: { id }, data: edit });
  if (isActingOwner(before) && !isActingOwner(after)) await requireAnOwner(rows);
  if (before.status === "active" && after.status !== "active") await shutOut(changing, before);
  else if (before.role !== "member" && after.role === "member") await disarmAgentsOf(changing, id);
  if (after.accountId) await rows.invitation.deleteMany({ where: { memberId: id } });

  const [was, is] = [recordedMember(before), recordedMember(after)];
  if (JSON.stringify(was) !== JSON.stringify(is)) record({ type: "member", subjectId: id, before: was, after: is });
  if (edit.accountId) await returnWorkflowsTo(changing, id, edit.accountId);
}

const actingOwners = { role: "owner", status: "active", accountId: { not: null } } as const;
const isActingOwner = ({ role, status, accountId }: MemberRow) =>
  role === "owner" && status === "active" && accountId !== null;

async function requireAnOwner(rows: ScopedTransaction): Promise<void> {
  if ((await rows.member.count({ where: actingOwners })) > 0) return;
  throw new ToolgateError("CONFLICT", "That is the organization's last owner. Make someone else an owner first.", {
    reason: "last_owner",
  });
}

/** Their own keys need nothing: each call checks its member's status. */
async function shutOut(changing: Changing, { id, accountId }: MemberRow): Promise<void> {
  const { rows } = changing;
  const strandedOperator = { id: accountId ?? "", isOperator: true, members: { none: { status: "active" } } };
  if ((await rows.account.count({ where: strandedOperator })) > 0) {
    throw new ToolgateError(
      "CONFLICT",
      "That is the operator's last organization, so nobody could run this instance.",
      { reason: "operator" },
    );
  }
  await rows.session.deleteMany({ where: { memberId: id } });
  // They have seen the links that they sent.
  await withdrawLinks(changing, { invitedById: id });
  await disarmAgentsOf(changing, id);
}

async function disarmAgentsOf(changing: Changing, id: string): Promise<void> {
  await withdrawLinks(changing, { invitedById: { in: await disarmKeysMadeBy(changing, id) } });
}

async function withdrawLinks({ rows, record }: Changing, where: Prisma.InvitationWhereInput): Promise<void> {
  for (const { memberId, expiresAt } of await rows.invitation.findMany({ where }))
    record({ type: "invitation", subjectId: memberId, before: { expires_at: expiresAt.toISOString() } });
  await rows.invitation.deleteMany({ where });
}

/** What `removeMember` makes stale. */
export const departureTopics: Topic[] = ["access", "connections", "defaults", "skills", "workflows"];

/**
 * Ends a membership for good. Its agents and shared workflows go to `heirId`, or else to the longest-standing owner.
 * Answers the number of agents.
 */
export async function removeMember(changing: Changing, id: string, heirId?: string): Promise<number> {
  const { rows, record } = changing;
  const { accountId } = await rows.member.findUniqueOrThrow({ where: { id } });
  await editMember(changing, id, { status: "removed", accountId: null, formerAccountId: accountId });
  await withdrawLinks(changing, { memberId: id });
  await deleteGroupMemberships(changing, { memberId: id });
  await deleteRulesOf(changing, id);
  await endConnectionsOf(changing, id);
  await settleSkillsOf(changing, id);
  await deleteContextOf(changing, id);

  // The rows stay so that the log can name a key, but nothing is left that a key could match.
  for (const key of await rows.apiKey.findMany({ where: { memberId: id } })) {
    const ended = await rows.apiKey.update({
      where: { id: key.id },
      data: { hash: `removed ${key.id}`, revokedAt: key.revokedAt ?? new Date() },
    });
    if (!key.revokedAt) record(keyChange(key, ended));
  }
  const sponsorId = heirId ?? (await rows.member.findFirstOrThrow({ where: actingOwners, orderBy: { id: "asc" } })).id;
  await settleWorkflowsOf(changing, id, sponsorId);
  const agents = await rows.member.findMany({ where: { sponsorId: id, ...notRemoved } });
  for (const agent of agents) await editMember(changing, agent.id, { sponsorId });
  return agents.length;
}
