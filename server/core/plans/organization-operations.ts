import { z } from "zod";
import { monthOf } from "@/server/platform/database/months";
import { ToolgateError } from "@/server/platform/errors";
import { applyChange } from "../audit/change";
import { notRemoved } from "../identity/load-callers";
import { idField, lineField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { loadTerms, planField } from "./plan-terms";
import { planNames, type PlanName } from "./plans";

const organizationPlan = z.object({ organization_id: z.string(), name: z.string(), plan: z.enum(planNames) });

export const listOrganizations = defineOperation({
  name: "list_organizations",
  description: "Every organization of this instance, by name, with its plan and this month's billable calls.",
  route: "GET /organizations",
  input: z.strictObject({
    query: lineField(200).toLowerCase().optional().describe("Part of a name, or a whole id."),
    plan: planField.optional(),
    ...pageFields(50, 200),
  }),
  output: z.object({
    organizations: z.array(
      organizationPlan.extend({
        member_count: z.int(),
        calls_this_month: z.int(),
        monthly_calls: z.int().nullable().describe("The plan's allowance. Null: no cap."),
        created_at: z.string(),
      }),
    ),
    ...pageSummary,
  }),
  scope: "admin",
  action: "operator",
  annotations: reads,
  async run({ core, rows }, { query = "", plan, ...page }) {
    const { client } = core.database;
    // Matched and sorted here, since the databases differ on letter case.
    const matching = (
      await client.organization.findMany({
        where: { plan },
        select: { id: true, name: true, plan: true, createdAt: true },
        orderBy: { id: "asc" },
      })
    )
      .filter(({ id, name }) => id === query || name.toLowerCase().includes(query))
      .sort((one, other) => one.name.localeCompare(other.name, "en"));
    const shown = pageOf(matching, page);
    const ids = shown.map(({ id }) => id);
    const used = await core.meter.usedByEach(ids, monthOf(Date.now()).name);
    const terms = await loadTerms(rows);
    const members = await client.member.groupBy({
      by: "organizationId",
      where: { organizationId: { in: ids }, ...notRemoved },
      _count: true,
    });
    return {
      organizations: shown.map((row) => ({
        organization_id: row.id,
        name: row.name,
        plan: row.plan as PlanName,
        member_count: members.find(({ organizationId }) => organizationId === row.id)?._count ?? 0,
        calls_this_month: used.get(row.id) ?? 0,
        monthly_calls: terms[row.plan as PlanName].monthlyCalls,
        created_at: row.createdAt.toISOString(),
      })),
      ...summarizePage(matching.length, page),
    };
  },
});

export const setOrganizationPlan = defineOperation({
  name: "set_organization_plan",
  description: "Put any organization on a plan, from its next call. Its data and this month's count stay.",
  route: "PATCH /organizations/{organization_id}",
  input: z.strictObject({ organization_id: idField, plan: planField }),
  output: organizationPlan,
  scope: "admin",
  action: "operator",
  annotations: overwrites,
  async run({ core, caller, origin }, { organization_id: id, plan }) {
    const found = await core.database.client.organization.findUnique({
      where: { id },
      select: { members: { where: { accountId: caller.member.accountId, ...notRemoved }, select: { id: true } } },
    });
    if (!found)
      throw new ToolgateError(
        "NOT_FOUND",
        `No organization has the id \`${id}\`. Call list_organizations for the ids.`,
      );
    // An organization's history names only its own members and keys.
    const author = {
      organizationId: id,
      authorId: found.members[0]?.id,
      keyId: id === caller.organization.id ? caller.key?.id : undefined,
      sourceAddress: origin.sourceAddress,
      operation: "set_organization_plan",
    };
    return applyChange(core.tenants, author, ["access"], async ({ rows, record }) => {
      const { name, plan: former } = await rows.organization.findUniqueOrThrow({ where: { id } });
      if (former !== plan) {
        await rows.organization.update({ where: { id }, data: { plan } });
        record({
          type: "plan",
          subjectId: id,
          before: { plan: former },
          after: { plan, operator: caller.member.email },
        });
      }
      return { organization_id: id, name, plan };
    });
  },
});
