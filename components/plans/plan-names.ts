import type { Me } from "@/components/api/types";

export type PlanName = Me["organization"]["plan"];
export type Feature = Me["organization"]["features"][number];

export const planTitles: Record<PlanName, string> = {
  free: "Free",
  plus: "Plus",
  pro: "Pro",
  team: "Team",
  enterprise: "Enterprise",
};

export const planNames = Object.keys(planTitles) as PlanName[];

export const featureTitles: Record<Feature, string> = { skills: "Skills", analytics: "Analytics" };

export const features = Object.keys(featureTitles) as Feature[];
