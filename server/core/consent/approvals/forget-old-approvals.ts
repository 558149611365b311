import type { Client } from "@/server/platform/database/database";
import { consentLimits, minutesFromNow } from "../limits";

export async function forgetOldApprovals({ approval }: Client): Promise<void> {
  const where = { expiresAt: { lt: minutesFromNow(-consentLimits.approvalKeptDays * 24 * 60) } };
  const old = await approval.findMany({ where, select: { id: true }, take: 200 });
  if (old.length > 0) await approval.deleteMany({ where: { id: { in: old.map(({ id }) => id) } } });
}
