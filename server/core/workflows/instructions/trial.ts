import { hasAiTool } from "../../ai/ai-service";
import { countSpent, hasAiCaps, holdUse, settleUse } from "../../ai/capped-uses";
import { trial } from "../../ai/trial-cap";
import { catalogOf } from "../../catalog/lookup";
import type { Core } from "../../core";
import type { OperationContext } from "../../operations/operation";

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
  return (await isOnTrial(context, declaredToolNames))
    ? trial.limit - (await countSpent(context.rows, trial.period))
    : null;
}
