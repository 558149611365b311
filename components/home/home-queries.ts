import type { Me } from "@/components/api/types";
import { logSearchInput } from "@/components/logs/log-params";
import { overviewInput } from "@/components/overview/overview-params";

export const recentDays = 7;

export function recentCallsInput(me: Me, service?: string) {
  return logSearchInput(me, { days: recentDays, service }, 10);
}

export function callCountsInput(me: Me, service?: string) {
  return overviewInput(me, { days: 1, service });
}

/** Each takes both the plan's feature and an action. */
export function visibleActivity({ organization, actions }: Me) {
  const isInPlan = organization.features.includes("analytics");
  return {
    counts: isInPlan && actions.includes("analytics:Overview"),
    calls: isInPlan && actions.includes("analytics:Logs"),
  };
}
