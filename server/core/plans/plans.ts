export const plans = {
  free: { callsPerMinute: 60 },
  plus: { callsPerMinute: 300 },
  pro: { callsPerMinute: 1000 },
  team: { callsPerMinute: 2000 },
  enterprise: { callsPerMinute: 3000 },
} as const;

export type PlanName = keyof typeof plans;

/** So that nobody meets a paywall on their own server. */
export const defaultPlan: PlanName = "enterprise";

export type Feature = "skills" | "analytics";
