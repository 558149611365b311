import type { Changing } from "../../audit/change";

/** A rotated key's successor has the same limits, so it takes over the schedules, as it does a pause. */
export async function carrySchedules({ rows }: Changing, fromKeyId: string, toKeyId: string): Promise<void> {
  await rows.workflowSchedule.updateMany({ where: { keyId: fromKeyId, halt: null }, data: { keyId: toKeyId } });
}
