import { withLists } from "@/server/platform/database/with-lists";
import type { OperationContext } from "../../operations/operation";
import type { Run } from "./run";

/** The caller's own latest run of each of these workflows that has one. */
export async function lastRunsOf({ rows, caller }: OperationContext, workflowIds: string[]) {
  const runs = new Map<string, { execution_id: string; status: Run["status"]; started_at: string }>();
  if (workflowIds.length === 0) return runs;
  // One look-up in the index for each, however often they have run.
  const latest = await rows.$queryRaw<{ id: string | null }[]>(
    ...withLists`
      SELECT (
        SELECT "id" FROM "WorkflowRun" WHERE "workflowId" = "Workflow"."id" AND "memberId" = ${caller.member.id}
        ORDER BY "startedAt" DESC LIMIT 1
      ) AS "id" FROM "Workflow" WHERE "id" IN (${workflowIds})`,
  );
  const found = await rows.workflowRun.findMany({
    where: { id: { in: latest.flatMap(({ id }) => id ?? []) } },
    select: { id: true, workflowId: true, status: true, startedAt: true },
  });
  for (const { id, workflowId, status, startedAt } of found)
    runs.set(workflowId, { execution_id: id, status: status as Run["status"], started_at: startedAt.toISOString() });
  return runs;
}
