import type { Month } from "@/server/platform/database/months";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { titleOfPlan, type PlanName } from "./plans";

export interface Standing {
  plan: PlanName;
  limit: number;
  used: number;
}

const allowanceOf = ({ plan, limit }: Standing) =>
  `the ${titleOfPlan(plan)} plan's ${limit.toLocaleString("en")} calls for this month`;

export function quotaSpent(standing: Standing, { endMs }: Month): ToolgateError {
  const resets_at = new Date(endMs).toISOString();
  const message =
    `Your organization has used ${allowanceOf(standing)}, so nothing ran. ` +
    `The count resets on ${resets_at.slice(0, 10)} at 00:00 UTC. For more before then, ask the operator of this instance.`;
  return new ToolgateError("TOOL_CALL_LIMIT_EXCEEDED", message, { reason: "quota_spent", ...standing, resets_at });
}

export function quotaReserved(standing: Standing, { endMs }: Month): ToolgateError {
  const resets_at = new Date(endMs).toISOString();
  const message =
    `The last of ${allowanceOf(standing)} are reserved by calls that are still running, so nothing ran. ` +
    `Retry once they end: one that isn't billed frees its place. The count resets on ${resets_at.slice(0, 10)} at 00:00 UTC.`;
  const details = { reason: "quota_reserved", ...standing, resets_at };
  return new ToolgateError("TOOL_CALL_LIMIT_EXCEEDED", message, details, { retryable: true });
}

export function countUnreadable(cause: unknown): ToolgateError {
  logger.error({ cause: messageOf(cause) }, "A month's count of calls could not be read");
  const message =
    "Toolgate can't read how much of the plan's allowance is used, so nothing ran or was counted. Retry later; " +
    "the operator can see why in the server's log.";
  return new ToolgateError("SUBSCRIPTION_UNAVAILABLE", message);
}
