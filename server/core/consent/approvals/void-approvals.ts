import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { Changing } from "../../audit/change";
import type { OperationContext } from "../../operations/operation";
import { resumeRuns } from "../waiting-runs";

const unspent = { status: { in: ["pending", "approved"] } };
const voidedFor = (note: string) => ({ status: "voided", openDigest: null, note });

/** Ends those that could still lead to a run. `note` tells their callers why. Answers how many. */
export async function voidApprovals(
  { rows, record }: Changing,
  where: Prisma.ApprovalWhereInput,
  note: string,
): Promise<number> {
  const voided = await rows.approval.updateManyAndReturn({
    where: { ...where, ...unspent, expiresAt: { gt: new Date() } },
    data: voidedFor(note),
    select: { id: true, memberId: true, toolName: true, workflowRunId: true },
  });
  await resumeRuns(rows, voided);
  for (const { id, memberId, toolName } of voided) {
    const after = { tool_name: toolName, decision: "voided", note };
    record({ type: "approval", subjectId: memberId, targetId: id, after });
  }
  return voided.length;
}

/**
 * Ends those that nobody could spend any more. Their parts go in many ways, a key even by the clock, so this runs
 * whenever approvals are about to be shown or decided.
 */
export async function voidOrphans({ rows, caller }: OperationContext): Promise<void> {
  const now = new Date();
  const orphans = await rows.$queryRaw<{ id: string; workflowRunId: string | null }[]>`
    SELECT "id", "workflowRunId" FROM "Approval" a
    WHERE "organizationId" = ${caller.organization.id} AND "status" IN ('pending', 'approved') AND "expiresAt" > ${now}
      AND NOT (
        EXISTS (SELECT 1 FROM "Member" WHERE "id" = a."memberId" AND "status" <> 'removed')
        AND EXISTS (SELECT 1 FROM "Tool" WHERE "id" = a."toolId")
        AND ("connectionId" IS NULL OR EXISTS (SELECT 1 FROM "Connection" WHERE "id" = a."connectionId"))
        AND ("keyId" IS NULL OR EXISTS (
          SELECT 1 FROM "ApiKey" k
          WHERE k."id" = a."keyId" AND k."revokedAt" IS NULL AND (k."expiresAt" IS NULL OR k."expiresAt" > ${now})
        ))
      )
    LIMIT 500`;
  if (orphans.length === 0) return;
  await rows.approval.updateMany({
    where: { id: { in: orphans.map(({ id }) => id) }, ...unspent },
    data: voidedFor("The member, key, tool or connection that it was for is gone."),
  });
  await resumeRuns(rows, orphans);
}
