import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type JsonObject } from "@/server/platform/json";
import type { ActionPolicy, Statement } from "../access/action-statements";
import type { PlanName } from "../plans/plans";
import type { ParameterPolicy, PolicyType } from "../policies/parameter-policy";
import { noRules, type Caller, type Member, type MemberStatus, type Role, type Rules } from "./caller";

export type RulesLoader = (subjectIds: string[]) => Promise<ReadonlyMap<string, Rules>>;

export const notRemoved = { status: { not: "removed" } } as const;

// Past this many, reading the organization's rules whole is quicker than naming each subject.
const maxListedSubjects = 500;

export async function loadRules(rows: ScopedTransaction, subjectIds: string[]): Promise<Map<string, Rules>> {
  const where = subjectIds.length > maxListedSubjects ? {} : { subjectId: { in: subjectIds } };
  const loaded = new Map(
    subjectIds.map((id) => [
      id,
      {
        accessRules: new Map<string, boolean>(),
        parameterPolicies: new Map<string, ParameterPolicy[]>(),
        grants: [] as ActionPolicy[],
        caps: [] as ActionPolicy[],
      },
    ]),
  );
  for (const { subjectId, targetId, enabled } of await rows.accessRule.findMany({
    where,
    select: { subjectId: true, targetId: true, enabled: true },
  })) {
    loaded.get(subjectId)?.accessRules.set(targetId, enabled);
  }
  for (const { id, subjectId, toolId, field, type, value } of await rows.parameterPolicy.findMany({
    where,
    orderBy: { id: "asc" },
  })) {
    const byTool = loaded.get(subjectId)?.parameterPolicies;
    const policy = { id, subjectId, field, type: type as PolicyType, value: parseJson(value, Infinity) as JsonObject };
    byTool?.set(toolId, [...(byTool.get(toolId) ?? []), policy]);
  }
  for (const { subjectId, use, policy } of await rows.actionPolicyAttachment.findMany({
    where,
    include: { policy: true },
  })) {
    const { id, name, statements } = policy;
    loaded
      .get(subjectId)
      ?.[use === "cap" ? "caps" : "grants"].push({ id, name, statements: JSON.parse(statements) as Statement[] });
  }
  return loaded;
}

/** The members that match, removed ones left out, each with all that applies to them. */
export async function loadCallers(
  rows: ScopedTransaction,
  where: Prisma.MemberWhereInput,
  rulesOf: RulesLoader = (ids) => loadRules(rows, ids),
): Promise<Caller[]> {
  const matching = { AND: [where, notRemoved] };
  const members = await rows.member.findMany({ where: matching, orderBy: { id: "asc" } });
  if (!members[0]) return [];
  const memberships = await rows.groupMember.findMany({
    where: { member: matching },
    include: { group: { select: { name: true } } },
    orderBy: { groupId: "asc" },
  });
  const operators = await rows.member.findMany({
    where: { AND: [matching, { account: { isOperator: true } }] },
    select: { id: true },
  });
  const { id, name, plan, maxKeyLifetimeDays, forceConfirmation } = await rows.organization.findUniqueOrThrow({
    where: { id: members[0].organizationId },
  });
  const rules = await rulesOf([
    ...new Set([id, ...members.map((member) => member.id), ...memberships.map(({ groupId }) => groupId)]),
  ]);
  const subject = (subjectId: string, subjectName: string) => ({
    id: subjectId,
    name: subjectName,
    ...(rules.get(subjectId) ?? noRules),
  });

  const organization = {
    ...subject(id, name),
    plan: plan as PlanName,
    maxKeyLifetimeDays: maxKeyLifetimeDays ?? undefined,
    forceConfirmation,
  };
  const groupsByMember = new Map(members.map((member) => [member.id, [] as ReturnType<typeof subject>[]]));
  for (const { memberId, groupId, group } of memberships)
    groupsByMember.get(memberId)?.push(subject(groupId, group.name));
  return members.map((row) => ({
    organization,
    groups: groupsByMember.get(row.id) ?? [],
    member: {
      ...subject(row.id, row.name),
      kind: row.kind as Member["kind"],
      role: row.role as Role,
      status: row.status as MemberStatus,
      accountId: row.accountId ?? undefined,
      email: row.email ?? undefined,
      isOperator: operators.some((operator) => operator.id === row.id),
    },
  }));
}

/** Read fresh, for an id that came as input. */
export async function requireMember(rows: ScopedTransaction, memberId: string): Promise<Caller> {
  const [member] = await loadCallers(rows, { id: memberId });
  if (!member)
    throw new ToolgateError("NOT_FOUND", `No member has the id \`${memberId}\`. Call list_users for the ids.`);
  return member;
}
