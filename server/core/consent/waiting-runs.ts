import type { Approval } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";

type Rows = Pick<ScopedTransaction, "workflowRun">;

/** Any replica may take the run up, and its step then meets what was decided. */
export const dueNow = () => ({ status: "running", waitingFor: null, dueAt: new Date() });

/** For approvals that are no longer pending. */
export async function resumeRuns(rows: Rows, approvals: Pick<Approval, "workflowRunId">[]): Promise<void> {
  const ids = approvals.flatMap(({ workflowRunId }) => workflowRunId ?? []);
  if (ids.length === 0) return;
  const where = { id: { in: ids }, status: "waiting", waitingFor: "approval" };
  await rows.workflowRun.updateMany({ where, data: dueNow() });
}

/** Answers how many. */
export async function voidRunConfirmations(
  rows: Rows,
  { keyId, memberId, connectionId }: { keyId?: string; memberId?: string; connectionId?: string },
): Promise<number> {
  const where = {
    status: "waiting",
    waitingFor: "confirmation",
    keyId,
    memberId,
    progress: { contains: connectionId },
  };
  return (await rows.workflowRun.updateMany({ where, data: { ...dueNow(), decision: "voided" } })).count;
}
