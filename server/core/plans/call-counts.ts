import type { Client, Database } from "@/server/platform/database/database";
import { monthOf, type Month } from "@/server/platform/database/months";

// The record sinks use the slots from 0 up.
const recountSlot = -1;

/** A month's billable calls, by organization. One that made none is absent. */
export async function countCalls(rows: Pick<Client, "callCount">, organizationIds: string[], month: string) {
  const where = { organizationId: { in: organizationIds }, month };
  const counts = await rows.callCount.groupBy({ by: "organizationId", where, _sum: { calls: true } });
  return new Map(counts.map(({ organizationId, _sum }) => [organizationId, Number(_sum.calls)]));
}

/**
 * Adds the billable records that didn't come through the record sink: an earlier version's, or a backfill's.
 * It never lowers a count, since the records may have been pruned. Calls may go on meanwhile.
 */
async function countMissedRecords(database: Database): Promise<void> {
  const { organization, callRecord } = database.client;
  for (const { id } of await organization.findMany({ select: { id: true } })) {
    for (let fromMs = 0; ;) {
      const next = await callRecord.findFirst({
        where: { organizationId: id, startedAt: { gte: new Date(fromMs) } },
        orderBy: { startedAt: "asc" },
        select: { startedAt: true },
      });
      if (!next) break;
      const month = monthOf(next.startedAt.getTime());
      await countMissedIn(database, id, month);
      fromMs = month.endMs;
    }
  }
}

/** One statement sees the records and the counts at one moment. Of two that race, the second writes the same. */
async function countMissedIn(database: Database, organizationId: string, { name, startMs, endMs }: Month) {
  await database.writeAside(
    `INSERT INTO "CallCount" ("organizationId", "month", "slot", "calls")
     SELECT ?, ?, ${recountSlot}, "calls" FROM (SELECT
       (SELECT COUNT(*) FROM "CallRecord" WHERE "organizationId" = ? AND "startedAt" >= ? AND "startedAt" < ? AND "billable")
       - (SELECT COALESCE(SUM("calls"), 0) FROM "CallCount" WHERE "organizationId" = ? AND "month" = ? AND "slot" >= 0)
       AS "calls") AS "missed"
     WHERE "calls" > 0
     ON CONFLICT ("organizationId", "month", "slot") DO UPDATE SET "calls" = excluded."calls"
     WHERE excluded."calls" > "CallCount"."calls"`,
    [organizationId, name, organizationId, new Date(startMs), new Date(endMs), organizationId, name],
  );
}

/** Once in a database's life. A start that is cut short does it again. */
export async function countFormerRecords(database: Database): Promise<void> {
  if (await database.client.firstCount.findFirst()) return;
  await countMissedRecords(database);
  await database.writeAside(`INSERT INTO "FirstCount" ("id") VALUES (1) ON CONFLICT DO NOTHING`, []);
}
