import { z } from "zod";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { requireAction, requireManageable } from "../access/actions";
import { escalation, type Guarded } from "../access/escalation-guard";
import { principalRule, principalsOf } from "../access/principals";
import { roles, type Member, type Role } from "../identity/caller";
import { notRemoved, requireMember } from "../identity/load-callers";
import { idField, labelField, lineField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { requireGroup } from "./groups";
import { departureTopics, editMember, removeMember } from "./memberships";

const kinds = ["person", "agent"] as const;
const statuses = ["active", "invited", "suspended"] as const;

const user = z.object({
  user_id: z.string(),
  name: z.string(),
  kind: z.enum(kinds),
  role: z.enum(roles),
  status: z.enum(statuses),
  email: z.string().nullable(),
  groups: z.array(z.object({ group_id: z.string(), name: z.string() })),
  sponsor: z
    .object({ user_id: z.string(), name: z.string() })
    .nullable()
    .describe("The person who answers for an agent."),
  invitation_expires_at: z.string().nullable(),
  created_at: z.string(),
});

const include = {
  sponsor: true,
  invitation: true,
  groups: { include: { group: true }, orderBy: { groupId: "asc" } },
} as const;

function describeUser(row: Prisma.MemberGetPayload<{ include: typeof include }>): z.output<typeof user> {
  const isWaiting = row.kind === "person" && !row.accountId;
  return {
    user_id: row.id,
    name: row.name,
    kind: row.kind as Member["kind"],
    role: row.role as Role,
    status: row.status === "suspended" ? "suspended" : isWaiting ? "invited" : "active",
    email: row.email,
    groups: row.groups.map(({ group }) => ({ group_id: group.id, name: group.name })),
    sponsor: row.sponsor && { user_id: row.sponsor.id, name: row.sponsor.name },
    invitation_expires_at: row.invitation?.expiresAt.toISOString() ?? null,
    created_at: row.createdAt.toISOString(),
  };
}

const userDetails = user.extend({
  agent_count: z.int().describe("The agents that they answer for."),
  key_count: z.int(),
});

async function readUser(rows: ScopedTransaction, id: string): Promise<z.output<typeof userDetails>> {
  await requireMember(rows, id);
  return {
    ...describeUser(await rows.member.findUniqueOrThrow({ where: { id }, include })),
    agent_count: await rows.member.count({ where: { sponsorId: id, ...notRemoved } }),
    key_count: await rows.apiKey.count({ where: { memberId: id, revokedAt: null, clientId: null } }),
  };
}

const withStatus = {
  active: { status: "active", OR: [{ kind: "agent" }, { accountId: { not: null } }] },
  invited: { status: "active", kind: "person", accountId: null },
  suspended: { status: "suspended" },
} satisfies Record<(typeof statuses)[number], Prisma.MemberWhereInput>;

export const listUsers = defineOperation({
  name: "list_users",
  group: "permissions",
  description: "List the organization's people and agents, with the ids that the permission tools take.",
  route: "GET /users",
  input: z.strictObject({
    query: lineField(200).toLowerCase().default("").describe("Part of a name or an email address."),
    kind: z.enum(kinds).optional(),
    role: z.enum(roles).optional(),
    status: z.enum(statuses).optional(),
    group_id: idField.optional(),
    ...pageFields(50, 200),
  }),
  output: z.object({ users: z.array(user), ...pageSummary }),
  scope: "admin",
  action: "members:Read",
  annotations: reads,
  async run({ rows }, input) {
    if (input.group_id) await requireGroup(rows, input.group_id);
    const where = {
      ...notRemoved,
      AND: input.status && withStatus[input.status],
      kind: input.kind,
      role: input.role,
      groups: input.group_id ? { some: { groupId: input.group_id } } : undefined,
    };
    const orderBy = [{ createdAt: "asc" }, { id: "asc" }] satisfies Prisma.MemberOrderByWithRelationInput[];
    if (!input.query) {
      const found = await rows.member.findMany({ where, include, orderBy, skip: input.offset, take: input.limit });
      return { users: found.map(describeUser), ...summarizePage(await rows.member.count({ where }), input) };
    }
    // Matched here, since the two databases fold letter case differently.
    const names = await rows.member.findMany({ where, orderBy, select: { id: true, name: true, email: true } });
    const ids = names
      .filter(({ name, email }) => `${name}\n${email ?? ""}`.toLowerCase().includes(input.query))
      .map(({ id }) => id);
    const found = await rows.member.findMany({ where: { id: { in: pageOf(ids, input) } }, include, orderBy });
    return { users: found.map(describeUser), ...summarizePage(ids.length, input) };
  },
});

export const getUser = defineOperation({
  name: "get_user",
  description: "Read one person or agent.",
  route: "GET /users/{user_id}",
  input: z.strictObject({ user_id: idField }),
  output: userDetails,
  scope: "admin",
  action: "members:Read",
  annotations: reads,
  run: ({ rows }, { user_id }) => readUser(rows, user_id),
});

const managesMembers = {
  scope: "admin",
  action: ["members:Manage", "agents:Manage"],
  annotations: overwrites,
} as const;

async function requireManageableMember({ rows, author }: Guarded, id: string): Promise<Member> {
  const { member } = await requireMember(rows, id);
  requireAction(author, member.kind === "agent" ? "agents:Manage" : "members:Manage");
  requireManageable(author.member, member);
  return member;
}

async function requireSponsor(rows: ScopedTransaction, field: string, id: string): Promise<void> {
  const { member } = await requireMember(rows, id);
  if (!member.accountId || member.status !== "active")
    throw invalidArgument(field, "must be an active person who has joined");
}

interface MemberChange {
  name?: string;
  role?: Role;
  expected_role?: Role;
  status?: "active" | "suspended";
  sponsor_id?: string;
}

export async function changeMember(guarded: Guarded, id: string, edit: MemberChange): Promise<void> {
  const { name, role, expected_role, status, sponsor_id } = edit;
  const member = await requireManageableMember(guarded, id);
  if (expected_role && expected_role !== member.role) {
    throw new ToolgateError(
      "CONFLICT",
      `Someone else changed this meanwhile: the role is now ${member.role}. Nothing was saved.`,
    );
  }
  if (member.kind === "agent" && role === "owner") throw invalidArgument("role", "can't be owner for an agent");
  if (member.kind === "person" && sponsor_id) throw invalidArgument("sponsor_id", "is only for agents");
  if (sponsor_id) await requireSponsor(guarded.rows, "sponsor_id", sponsor_id);
  const resumes = status === "active" && member.status !== "active";
  if (resumes && (await principalsOf(guarded.rows, guarded.author)).includes(id))
    throw escalation(`That would resume ${member.name}, and ${principalRule}`);
  await editMember(guarded, id, { name, role, status, sponsorId: sponsor_id });
}

export const updateUser = defineOperation({
  name: "update_user",
  description:
    "Rename a member, change their role, or suspend or resume them. A suspension stops their sessions and keys at once.",
  route: "PATCH /users/{user_id}",
  input: z.strictObject({
    user_id: idField,
    name: labelField.optional(),
    role: z.enum(roles).optional(),
    expected_role: z.enum(roles).optional().describe("Refuses the change if their role is no longer this."),
    status: z.enum(["active", "suspended"]).optional(),
    sponsor_id: idField.optional().describe("For an agent: the person who answers for it."),
  }),
  output: userDetails,
  ...managesMembers,
  async run(context, { user_id, ...edit }) {
    await context.changeRights({ subjectIds: [user_id] }, (guarded) => changeMember(guarded, user_id, edit));
    return readUser(context.rows, user_id);
  },
});

export const removeUser = defineOperation({
  name: "remove_user",
  description:
    "Remove a member for good, with their keys, sessions and rules. Their agents are handed over; their calls stay in the log. " +
    "Their shared skills and workflows get a new owner; their private ones are kept, unread, in case they return.",
  route: "DELETE /users/{user_id}",
  input: z.strictObject({
    user_id: idField,
    hand_over_to: idField.optional().describe("Who will answer for their agents. Default: the longest-standing owner."),
  }),
  output: z.object({ user_id: z.string(), handed_over_agent_count: z.int() }),
  ...managesMembers,
  run: (context, { user_id, hand_over_to }) =>
    context.change(departureTopics, async (guarded) => {
      await requireManageableMember(guarded, user_id);
      if (hand_over_to === user_id) throw invalidArgument("hand_over_to", "must be someone else");
      if (hand_over_to) await requireSponsor(guarded.rows, "hand_over_to", hand_over_to);
      return { user_id, handed_over_agent_count: await removeMember(guarded, user_id, hand_over_to) };
    }),
});
