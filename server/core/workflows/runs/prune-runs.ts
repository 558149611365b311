import type { Database } from "@/server/platform/database/database";

const runsInStep = 100;

// A run that is still due has a step to take or pieces to drop, and is left for a later round.
const some = (column: string) =>
  `"id" IN (SELECT "id" FROM "WorkflowRun" WHERE "organizationId" = ? AND "${column}" < ? AND "dueAt" IS NULL LIMIT ${runsInStep})`;

const statements = {
  recordDays: `DELETE FROM "WorkflowRun" WHERE ${some("startedAt")}`,
  payloadDays: `UPDATE "WorkflowRun" SET "sealedPayloads" = NULL, "payloadsFrom" = NULL
    WHERE ${some("payloadsFrom")}`,
};

/** Deletes some of the runs, or of their payloads, from before `cutoff`. False once none is left. */
export async function pruneRuns(
  database: Database,
  organizationId: string,
  setting: keyof typeof statements,
  cutoff: Date | undefined,
): Promise<boolean> {
  return cutoff !== undefined && (await database.writeAside(statements[setting], [organizationId, cutoff])) > 0;
}
