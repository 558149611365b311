import { z } from "zod";
import { monthOf } from "@/server/platform/database/months";
import { aiCapsShape, describeAiCaps } from "../ai/cap-usage";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { paceDescription, paceOf } from "./pace";
import { describePlan, loadTerms, planDescription, planField } from "./plan-terms";
import { features, planNames } from "./plans";
import { quotaDescription, quotaOf } from "./quota";

const earlierMonthsShown = 12;

export const getPlanUsage = defineOperation({
  name: "get_plan_usage",
  description: "Your organization's plan, how much of this month's allowance it has used, and the months before.",
  route: "GET /plan",
  input: z.strictObject({}),
  output: planDescription.extend({
    quota: quotaDescription,
    pace: paceDescription,
    ai_caps: aiCapsShape,
    earlier_months: z
      .array(z.object({ month: z.string(), used: z.int() }))
      .describe(`Newest first: the last ${earlierMonthsShown}, but none before the first that had a billable call.`),
  }),
  scope: null,
  action: null,
  annotations: reads,
  async run(context) {
    const {
      core,
      rows,
      caller: { organization },
    } = context;
    const quota = await quotaOf(core, organization);
    const counts = await rows.callCount.groupBy({ by: "month", _sum: { calls: true }, orderBy: { month: "asc" } });
    const usedIn = new Map(counts.map(({ month, _sum }) => [month, Number(_sum.calls)]));
    const earlier = [];
    let month = monthOf(Date.parse(quota.starts_at));
    const pace = paceOf(quota, month, Date.now());
    while (earlier.length < earlierMonthsShown && counts[0] && counts[0].month < month.name) {
      month = monthOf(month.startMs - 1);
      earlier.push({ month: month.name, used: usedIn.get(month.name) ?? 0 });
    }
    const ai_caps = await describeAiCaps(context);
    return { ...describePlan(organization.plan, organization.terms), quota, pace, ai_caps, earlier_months: earlier };
  },
});

export const listPlans = defineOperation({
  name: "list_plans",
  description: "The plans of this instance, and what each allows.",
  route: "GET /plans",
  input: z.strictObject({}),
  output: z.object({ plans: z.array(planDescription), total: z.int(), has_more: z.boolean() }),
  scope: null,
  action: null,
  annotations: reads,
  async run({ rows }) {
    const terms = await loadTerms(rows);
    const plans = planNames.map((plan) => describePlan(plan, terms[plan]));
    return { plans, total: plans.length, has_more: false };
  },
});

export const updatePlan = defineOperation({
  name: "update_plan",
  description: "Edit a plan for every organization that is on it, from their next call. What you leave out stays.",
  route: "PATCH /plans/{plan}",
  input: z.strictObject({
    plan: planField,
    monthly_calls: z.int32().min(0).nullable().optional().describe("Null: no cap."),
    calls_per_minute: z.int32().min(1).optional().describe("For each key that has no rate of its own."),
    features: z.array(z.enum(features)).optional().describe("All that the plan is to include."),
  }),
  output: planDescription,
  scope: "admin",
  action: "operator",
  annotations: overwrites,
  run: (context, { plan, monthly_calls: monthlyCalls, calls_per_minute: callsPerMinute, features: asked }) =>
    context.change(["plans"], async ({ rows, record }) => {
      const before = (await loadTerms(rows))[plan];
      const where = { name: plan };
      await rows.plan.upsert({
        where,
        create: { ...where, ...before, features: JSON.stringify(before.features) },
        update: where,
      });
      const included = asked && JSON.stringify(features.filter((feature) => asked.includes(feature)));
      await rows.plan.update({ where, data: { monthlyCalls, callsPerMinute, features: included } });
      const after = describePlan(plan, (await loadTerms(rows))[plan]);
      record({ type: "plan", targetId: plan, before: describePlan(plan, before), after });
      return after;
    }),
});
