import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { features, planNames, startingTerms, type Feature, type PlanName, type PlanTerms } from "./plans";

export const planField = z.string().trim().toLowerCase().pipe(z.enum(planNames));

export const planDescription = z.object({
  plan: z.enum(planNames),
  monthly_calls: z.int().nullable().describe("Billable calls in a calendar month, in UTC. Null: no cap."),
  calls_per_minute: z.int().describe("For each key that has no rate of its own."),
  features: z.array(z.enum(features)),
});

export function describePlan(plan: PlanName, terms: PlanTerms): z.output<typeof planDescription> {
  const { monthlyCalls, callsPerMinute } = terms;
  return { plan, monthly_calls: monthlyCalls, calls_per_minute: callsPerMinute, features: [...terms.features] };
}

export async function loadTerms(rows: ScopedTransaction): Promise<Record<PlanName, PlanTerms>> {
  const terms = { ...startingTerms };
  for (const { name, ...edited } of await rows.plan.findMany())
    terms[name as PlanName] = { ...edited, features: JSON.parse(edited.features) as Feature[] };
  return terms;
}
