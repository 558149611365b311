import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { recordColumns } from "@/server/platform/database/record-columns";
import { newId } from "@/server/platform/ids";
import type { TestStorage } from "./storage";

type Connectable = Pick<TestStorage, "connect" | "env">;
export type GivenRecord = Partial<CallRecord> & Pick<CallRecord, "organizationId" | "memberId" | "startedAt">;

/** A successful read, unless `given` says otherwise. */
function recordOf(given: GivenRecord): CallRecord {
  return {
    ...(Object.fromEntries(recordColumns.map((column) => [column, null])) as unknown as CallRecord),
    id: newId(),
    channel: "mcp",
    toolName: "notes_list",
    service: "notes",
    effect: "read",
    status: "success",
    refused: false,
    billable: true,
    billingReason: "billable_execution",
    durationMs: 10,
    ...given,
  };
}

function literalOf(value: unknown, isPostgres: boolean): string {
  if (value instanceof Date) return isPostgres ? `'${value.toISOString()}'` : String(value.getTime());
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
}

/**
 * Stores records beside a running gateway, without charging for them. A call counts from when it ended, so keep
 * `startedAt` plus `durationMs` in the past.
 */
export async function writeRecords(storage: Connectable, given: GivenRecord[]): Promise<CallRecord[]> {
  const records = given.map(recordOf);
  const connection = await storage.connect();
  const insert = (table: string, columns: string[], rows: unknown[][]) => {
    const values = rows.map((row) => `(${row.map((value) => literalOf(value, "DATABASE_URL" in storage.env)).join()})`);
    return connection.query(`INSERT INTO "${table}" ("${columns.join('", "')}") VALUES ${values.join()}`);
  };
  try {
    for (let start = 0; start < records.length; start += 2000) {
      const rows = records.slice(start, start + 2000).map((record) => recordColumns.map((column) => record[column]));
      await insert("CallRecord", recordColumns, rows);
    }
    for (const organizationId of new Set(records.map((record) => record.organizationId))) {
      const times = records
        .filter((record) => record.organizationId === organizationId)
        .map(({ startedAt }) => +startedAt);
      const [first, last] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
      await insert(
        "StaleSpan",
        ["id", "organizationId", "fromMs", "toMs"],
        [[newId(), organizationId, first, last + 1]],
      );
    }
  } finally {
    await connection.close();
  }
  return records;
}

/** The operator's own, which is the first. */
export async function organizationIdOf(storage: Pick<TestStorage, "query">): Promise<string> {
  const [first] = await storage.query(`SELECT "id" FROM "Organization" ORDER BY "id" LIMIT 1`);
  return first?.id as string;
}
