import type { OperationContext } from "../../operations/operation";
import type { Run } from "./run";

/** The caller's own latest run of each of these workflows that has one. */
export async function lastRunsOf({ rows, caller }: OperationContext, workflowIds: string[]) {
  const runs = new Map<string, { execution_id: string; status: Run["status"]; started_at: string }>();
  for (const workflowId of workflowIds) {
    const last = await rows.workflowRun.findFirst({
      where: { workflowId, memberId: caller.member.id },
      orderBy: { startedAt: "desc" },
      select: { id: true, status: true, startedAt: true },
    });
    if (!last) continue;
    const status = last.status as Run["status"];
    runs.set(workflowId, { execution_id: last.id, status, started_at: last.startedAt.toISOString() });
  }
  return runs;
}
