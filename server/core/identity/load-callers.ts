import { setImmediate as yieldToCalls } from "node:timers/promises";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { withLists } from "@/server/platform/database/with-lists";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type JsonObject } from "@/server/platform/json";
import { letCallsFinish } from "@/server/platform/pacing";
import { interned } from "@/server/platform/text";
import type { ActionPolicy, Statement } from "../access/action-statements";
import { ruleOfRow, type ConsentRule } from "../consent/rules/consent-rule";
import { loadTerms } from "../plans/plan-terms";
import type { PlanName } from "../plans/plans";
import type { ParameterPolicy, PolicyType } from "../policies/parameter-policy";
import { noRules, type Caller, type Group, type Member, type MemberStatus, type Role, type Rules } from "./caller";

export type RulesLoader = (subjectIds: string[]) => Promise<ReadonlyMap<string, Rules>>;

export const notRemoved = { status: { not: "removed" } } as const;

// A query takes only so many parameters, and one that answers many rows would stall every call.
const pageSize = 500;

/** Keeps the access rules and parameter policies within these services, and those on these services or tools. */
export interface RuleFilter {
  serviceIds: string[];
  targetIds: string[];
}

const [fewSubjects, rulesInBatch] = [20, 5000];

/** A page of members may have tens of thousands of access rules. Other callers get a pause between batches. */
async function* inRuleBatches(rows: ScopedTransaction, subjectIds: string[]) {
  const counts = await rows.accessRule.groupBy({
    by: ["subjectId"],
    where: { subjectId: { in: subjectIds } },
    _count: true,
  });
  let [batch, size]: [string[], number] = [[], 0];
  for (const { subjectId, _count } of counts) {
    batch.push(subjectId);
    if ((size += _count) < rulesInBatch) continue;
    yield batch;
    [batch, size] = [[], 0];
    await letCallsFinish(0);
  }
  if (batch.length > 0) yield batch;
}

/** A row for each subject, since one for each rule costs several times as much. The ids must be the organization's own. */
function selectTargetLists(rows: ScopedTransaction, subjectIds: string[]) {
  return rows.$queryRaw<({ subjectId: string } & Record<"allowed" | "denied", string | null>)[]>(
    ...withLists`
      SELECT "subjectId",
        string_agg(CASE WHEN "enabled" THEN "targetId" END, ' ') AS "allowed",
        string_agg(CASE WHEN NOT "enabled" THEN "targetId" END, ' ') AS "denied"
      FROM "AccessRule" WHERE "subjectId" IN (${subjectIds}) GROUP BY "subjectId"`,
  );
}

export async function loadRules(
  rows: ScopedTransaction,
  subjectIds: string[],
  filter?: RuleFilter,
): Promise<Map<string, Rules>> {
  if (subjectIds.length > pageSize) {
    const first = await loadRules(rows, subjectIds.slice(0, pageSize), filter);
    return new Map([...first, ...(await loadRules(rows, subjectIds.slice(pageSize), filter))]);
  }
  const where = { subjectId: { in: subjectIds } };
  const [serviceId, targetId] = [{ in: filter?.serviceIds }, { in: filter?.targetIds }];
  const loaded = new Map(
    subjectIds.map((id) => [
      id,
      {
        accessRules: new Map<string, boolean>(),
        parameterPolicies: new Map<string, ParameterPolicy[]>(),
        consentRules: [] as ConsentRule[],
        grants: [] as ActionPolicy[],
        caps: [] as ActionPolicy[],
      },
    ]),
  );
  if (filter || subjectIds.length <= fewSubjects) {
    for (const rule of await rows.accessRule.findMany({
      where: { ...where, OR: filter && [{ serviceId }, { targetId }] },
      select: { subjectId: true, targetId: true, enabled: true },
    }))
      loaded.get(rule.subjectId)?.accessRules.set(interned(rule.targetId), rule.enabled);
  } else {
    for await (const ids of inRuleBatches(rows, subjectIds))
      for (const { subjectId, allowed, denied } of await selectTargetLists(rows, ids)) {
        const own = loaded.get(subjectId)?.accessRules;
        for (const id of allowed?.split(" ") ?? []) own?.set(id, true);
        for (const id of denied?.split(" ") ?? []) own?.set(id, false);
      }
  }
  for (const { id, subjectId, toolId, field, type, value } of await rows.parameterPolicy.findMany({
    where: { ...where, OR: filter && [{ tool: { serviceId } }, { toolId: targetId }] },
    orderBy: { id: "asc" },
  })) {
    const byTool = loaded.get(subjectId)?.parameterPolicies;
    const policy = { id, subjectId, field, type: type as PolicyType, value: parseJson(value, Infinity) as JsonObject };
    byTool?.set(toolId, [...(byTool.get(toolId) ?? []), policy]);
  }
  for (const row of await rows.consentRule.findMany({ where, orderBy: { id: "asc" } }))
    loaded.get(row.subjectId)?.consentRules.push(ruleOfRow(row));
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
  const pageAfter = (id: string) =>
    rows.member.findMany({
      where: { ...matching, id: { gt: id } },
      omit: { createdAt: true, scimAttributes: true, formerAccountId: true, sponsorId: true, timeZone: true },
      orderBy: { id: "asc" },
      take: pageSize,
    });
  let members = await pageAfter("");
  if (!members[0]) return [];
  const operators = await rows.member.findMany({
    where: { AND: [matching, { account: { isOperator: true } }] },
    select: { id: true },
  });
  const { id, name, plan, maxKeyLifetimeDays, forceConfirmation, storesPayloads } =
    await rows.organization.findUniqueOrThrow({
      where: { id: members[0].organizationId },
    });
  const terms = (await loadTerms(rows))[plan as PlanName];

  const callers: Caller[] = [];
  const groups = new Map<string, Group>();
  while (members.length > 0) {
    const groupIdsOf = new Map(members.map((member) => [member.id, [] as string[]]));
    const memberIds = [...groupIdsOf.keys()];
    const memberships = await rows.groupMember.findMany({
      where: { memberId: { in: memberIds } },
      select: { memberId: true, groupId: true },
      orderBy: { groupId: "asc" },
    });
    for (const { memberId, groupId } of memberships) groupIdsOf.get(memberId)?.push(groupId);
    const newGroupIds = [...new Set(memberships.map(({ groupId }) => groupId))].filter((one) => !groups.has(one));
    const rules = await rulesOf([...(callers[0] ? [] : [id]), ...newGroupIds, ...memberIds]);
    const subject = (row: { id: string; name: string }) => ({
      id: row.id,
      name: row.name,
      ...(rules.get(row.id) ?? noRules),
    });
    for (const row of newGroupIds[0] ? await rows.group.findMany({ where: { id: { in: newGroupIds } } }) : [])
      groups.set(row.id, { ...subject(row), followsProvider: followsProvider(row) });

    const organization = callers[0]?.organization ?? {
      ...subject({ id, name }),
      plan: plan as PlanName,
      terms,
      maxKeyLifetimeDays: maxKeyLifetimeDays ?? undefined,
      forceConfirmation,
      storesPayloads,
    };
    for (const row of members) {
      const member = Object.assign(subject(row), {
        kind: row.kind as Member["kind"],
        role: row.role as Role,
        status: row.status as MemberStatus,
        accountId: row.accountId ?? undefined,
        email: row.email ?? undefined,
        isOperator: operators.some((operator) => operator.id === row.id),
      });
      const own = (groupIdsOf.get(row.id) ?? []).flatMap((groupId) => groups.get(groupId) ?? []);
      callers.push({ organization, groups: own, member });
    }
    if (members.length < pageSize) break;
    await yieldToCalls();
    members = await pageAfter(memberIds.at(-1) as string);
  }
  return callers;
}

export function followsProvider(group: { ssoGroup: string | null; scimAttributes: string | null }): boolean {
  return group.ssoGroup !== null || group.scimAttributes !== null;
}

/** Read fresh, for an id that came as input. */
export async function requireMember(rows: ScopedTransaction, memberId: string): Promise<Caller> {
  const [member] = await loadCallers(rows, { id: memberId });
  if (!member) throw memberNotFound(memberId);
  return member;
}

export function memberNotFound(id: string): ToolgateError {
  return new ToolgateError("NOT_FOUND", `No member has the id \`${id}\`. Call list_users for the ids.`);
}
