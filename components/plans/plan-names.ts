import type { Me } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";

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

export const featureTitles: Record<Feature, Message> = { skills: msg("Skills"), analytics: msg("Analytics") };
/** As they read inside a sentence. */
export const featureNames: Record<Feature, Message> = {
  skills: msg("skills|feature"),
  analytics: msg("analytics|feature"),
};

export const features = Object.keys(featureTitles) as Feature[];
