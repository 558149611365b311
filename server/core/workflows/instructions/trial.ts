import { ToolgateError } from "@/server/platform/errors";
import { hasAiTool } from "../../ai/ai-service";
import { countSpent, hasAiCaps, holdUse, settleUse, type Cap } from "../../ai/capped-uses";
import { aiLimits } from "../../ai/limits";
import { catalogOf } from "../../catalog/lookup";
import type { Core } from "../../core";
import type { OperationContext } from "../../operations/operation";

const limit = aiLimits.freeRuns;

/** The Free plan's successful runs with an AI tool, for good. */
export const trial: Cap = {
  period: "runs",
  limit,
  findAbandoned: () => [],
  refusal(used) {
    const isSpent = used === limit;
    const message = isSpent
      ? `You've used all ${limit} free AI-powered workflow runs, so nothing ran. They never reset. Ask the operator of this instance for another plan, or take the AI tools out of the workflow.`
      : `The last of the ${limit} free AI-powered workflow runs are held by runs that are under way, so nothing ran. Retry once they end: one that fails or is cancelled frees its place.`;
    const details = { reason: isSpent ? "ai_runs_spent" : "ai_runs_held", plan: "free", limit, used };
    return new ToolgateError("PLAN_UPGRADE_REQUIRED", message, details, { retryable: !isSpent });
  },
};

async function isOnTrial(context: OperationContext, declaredToolNames: readonly string[]): Promise<boolean> {
  return hasAiCaps(context.caller) && hasAiTool(await catalogOf(context), declaredToolNames);
}

/** Before a run starts. Throws if the trial is used up. */
export async function admitAiRun(context: OperationContext, runId: string, declaredToolNames: readonly string[]) {
  if (await isOnTrial(context, declaredToolNames))
    await holdUse(context.rows, context.caller.organization.id, trial, runId);
}

/** At any end of a run, and harmless to repeat. `succeededToolNames` is empty unless the run succeeded. */
export async function settleAiRun(
  core: Core,
  organizationId: string,
  runId: string,
  declaredToolNames: readonly string[],
  succeededToolNames: readonly string[],
): Promise<void> {
  const catalog = await core.catalogs.of(organizationId);
  if (hasAiTool(catalog, declaredToolNames))
    await settleUse(core.tenants.rows(organizationId), trial.period, runId, hasAiTool(catalog, succeededToolNames));
}

/** Null on a paid plan, and for a workflow that names no AI tool. */
export async function aiTrialRemaining(context: OperationContext, declaredToolNames: readonly string[]) {
  return (await isOnTrial(context, declaredToolNames)) ? limit - (await countSpent(context.rows, trial.period)) : null;
}
