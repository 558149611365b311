import type { Database } from "@/server/platform/database/database";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { firstMoment } from "./retention";

/** Records that started before this may have been pruned, whatever the retention is today. Null if none ever was. */
export async function prunedBefore(rows: ScopedClient): Promise<Date | null> {
  return (await rows.retentionMark.findFirst())?.recordsBefore ?? null;
}

/** No call that started before this has a payload left. */
export async function payloadsGoneBefore(rows: ScopedClient): Promise<Date> {
  return (await rows.retentionMark.findFirst())?.payloadsBefore ?? firstMoment;
}

/** A mark only moves forward, so replicas that prune at once can't undo each other's progress. */
export async function advanceMark(
  database: Database,
  organizationId: string,
  mark: "recordsBefore" | "recountedBefore" | "payloadsBefore",
  to: Date,
): Promise<void> {
  const sql = `INSERT INTO "RetentionMark" ("organizationId", "${mark}") VALUES (?, ?)
    ON CONFLICT ("organizationId") DO UPDATE SET "${mark}" = excluded."${mark}"
    WHERE "RetentionMark"."${mark}" IS NULL OR "RetentionMark"."${mark}" < excluded."${mark}"`;
  await database.writeAside(sql, [organizationId, to]);
}
