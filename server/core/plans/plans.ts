import { capitalized } from "@/server/platform/text";

export const planNames = ["free", "plus", "pro", "team", "enterprise"] as const;
export type PlanName = (typeof planNames)[number];

/** So that nobody meets a paywall on their own server. */
export const defaultPlan: PlanName = "enterprise";

export const features = ["skills", "analytics"] as const;
export type Feature = (typeof features)[number];

export interface PlanTerms {
  /** Null is no cap. */
  monthlyCalls: number | null;
  callsPerMinute: number;
  features: readonly Feature[];
}

export const startingTerms: Record<PlanName, PlanTerms> = {
  free: { monthlyCalls: 5000, callsPerMinute: 60, features: [] },
  plus: { monthlyCalls: 20_000, callsPerMinute: 300, features },
  pro: { monthlyCalls: 50_000, callsPerMinute: 1000, features },
  team: { monthlyCalls: 250_000, callsPerMinute: 2000, features },
  enterprise: { monthlyCalls: null, callsPerMinute: 3000, features },
};

export function titleOfPlan(plan: PlanName): string {
  return capitalized(plan);
}

export function hasFeature(organization: { terms: PlanTerms }, feature: Feature): boolean {
  return organization.terms.features.includes(feature);
}
