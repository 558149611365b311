import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { Changing } from "../../audit/change";

/** Ends those that could still lead to a run. `note` tells their callers why. Answers how many. */
export async function voidApprovals(
  { rows, record }: Changing,
  where: Prisma.ApprovalWhereInput,
  note: string,
): Promise<number> {
  const voided = await rows.approval.updateManyAndReturn({
    where: { ...where, status: { in: ["pending", "approved"] }, expiresAt: { gt: new Date() } },
    data: { status: "voided", openDigest: null, note },
    select: { id: true, memberId: true, toolName: true },
  });
  for (const { id, memberId, toolName } of voided) {
    const after = { tool_name: toolName, decision: "voided", note };
    record({ type: "approval", subjectId: memberId, targetId: id, after });
  }
  return voided.length;
}
