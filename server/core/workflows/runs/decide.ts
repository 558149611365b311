import { ToolgateError } from "@/server/platform/errors";
import { dueNow } from "../../consent/waiting-runs";
import type { OperationContext } from "../../operations/operation";
import type { RunRow } from "./run";

/** Answers the confirmation that a run waits for. False if it is no longer at that wait. */
export async function decideStep(
  { core, caller, rows }: OperationContext,
  id: string,
  waitId: number,
  decision: "confirmed" | "declined",
): Promise<boolean> {
  const { count } = await rows.workflowRun.updateMany({
    where: { id, status: "waiting", waitingFor: "confirmation", waits: waitId, dueAt: { gt: new Date() } },
    data: { ...dueNow(), decision, decidedById: caller.key ? null : caller.member.id },
  });
  if (count === 1) await core.runs.attend(caller.organization.id, id);
  return count === 1;
}

/**
 * Sends on those of these runs that wait for nothing, since their key or member is gone, and so they fail. A key can go
 * by the clock, so this is done whenever runs are about to be shown. Answers whether there were any.
 */
export async function resumeOrphans(
  { core, rows }: OperationContext,
  runs: Pick<RunRow, "id" | "status" | "organizationId" | "memberId" | "keyId">[],
): Promise<boolean> {
  const ids: string[] = [];
  for (const run of runs.filter(({ status }) => status === "waiting"))
    await core.callers.current(run).catch((error: unknown) => {
      if (!(error instanceof ToolgateError)) throw error;
      ids.push(run.id);
    });
  if (ids.length === 0) return false;
  const data = { ...dueNow(), decision: "voided" };
  await rows.workflowRun.updateMany({ where: { id: { in: ids }, status: "waiting" }, data });
  core.runs.wake();
  return true;
}
