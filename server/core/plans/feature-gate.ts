import { ToolgateError } from "@/server/platform/errors";
import type { Caller } from "../identity/caller";
import { hasFeature, titleOfPlan, type Feature } from "./plans";

export function requireFeature({ organization }: Caller, feature: Feature): void {
  if (hasFeature(organization, feature)) return;
  const { plan } = organization;
  const message =
    `Your organization's ${titleOfPlan(plan)} plan doesn't include ${feature}. Nothing ran or was counted. ` +
    "Ask the operator of this instance for a plan that does; signing in again won't help.";
  throw new ToolgateError("PLAN_UPGRADE_REQUIRED", message, { reason: "plan", plan, feature });
}
