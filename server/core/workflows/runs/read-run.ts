import type { OperationContext } from "../../operations/operation";
import { resumeOrphans } from "./decide";
import type { Run } from "./run";
import { accessTo, runNotFound, type RunAccess } from "./run-access";
import { runOfRow, withoutPayloads as omit } from "./run-rows";

/** Most runs that were told to end have by then, so the answer shows how. */
export const windUpSeconds = 1;

/** Without its payloads. One that the caller can't see is as good as missing. */
export async function requireRun(context: OperationContext, id: string): Promise<{ run: Run; access: RunAccess }> {
  const row = await context.rows.workflowRun.findUnique({ where: { id }, omit });
  if (!row) throw runNotFound(id);
  return { run: runOfRow(row), access: await accessTo(context, row) };
}

/** The run once it ends or waits, or as it stands when the time is up. */
export async function followRun(
  context: OperationContext,
  id: string,
  waitSeconds: number,
  isSettled?: (run: Run) => boolean,
): Promise<Run> {
  const { core, caller, origin } = context;
  const patience = { waitMs: waitSeconds * 1000, signal: origin.signal };
  const run = await core.runs.follow({ organizationId: caller.organization.id, id }, patience, isSettled);
  if (!run) throw runNotFound(id);
  return (await resumeOrphans(context, [run])) ? followRun(context, id, windUpSeconds) : run;
}
