import { Mutex } from "async-mutex";
import type { Database, SqlValue } from "@/server/platform/database/database";
import { messageOf } from "@/server/platform/errors";
import { dayMs } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import { cutoffOf, type Retention } from "../../retention/retention";
import { keptRows } from "./limits";

const tables = ["SearchLesson", "SearchMiss"] as const;
type Table = (typeof tables)[number];

type KeptRow = { id: string; organizationId: string; memberId: string; lastAt: Date } & Record<string, SqlValue>;

const rowsPerStatement = 100;
const rowsBetweenTrims = 100;

/** Rows that searches leave behind. They wait in memory and are stored together, so that no search waits for a write. */
export class KeptRows<Row extends KeptRow> {
  private readonly unsaved = new Map<string, Row>();
  private readonly savedSinceTrim = new Map<string, number>();
  private readonly turn = new Mutex();
  private timer: NodeJS.Timeout | undefined;

  /** `onConflict` is the SQL that merges the `excluded` row into the stored one. */
  constructor(
    private readonly database: Database,
    private readonly table: Table,
    private readonly onConflict: string,
  ) {}

  waiting(id: string): Row | undefined {
    return this.unsaved.get(id);
  }

  put(row: Row): void {
    // More would be trimmed as soon as they were stored.
    if (this.unsaved.size >= keptRows.perOrganization && !this.unsaved.has(row.id)) return;
    this.unsaved.set(row.id, row);
    this.timer ??= setTimeout(() => void this.save(), keptRows.saveSeconds * 1000).unref();
  }

  /** Never rejects. A batch that fails is lost, which costs a hint and no record. */
  save(): Promise<void> {
    return this.turn
      .runExclusive(() => this.saveWaiting())
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, `Rows of ${this.table} could not be stored`));
  }

  private async saveWaiting(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    // In one order, so that two replicas' statements can't deadlock.
    const rows = [...this.unsaved.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    this.unsaved.clear();
    const columns = Object.keys(rows[0] ?? {});
    const places = `(${columns.map(() => "?").join()})`;
    for (let start = 0; start < rows.length; start += rowsPerStatement) {
      const batch = rows.slice(start, start + rowsPerStatement);
      await this.database.writeAside(
        `INSERT INTO "${this.table}" ("${columns.join('","')}") VALUES ${batch.map(() => places).join()}
          ON CONFLICT ("id") DO UPDATE SET ${this.onConflict}`,
        batch.flatMap((row) => columns.map((column) => row[column] as SqlValue)),
      );
    }
    for (const { organizationId } of rows)
      this.savedSinceTrim.set(organizationId, (this.savedSinceTrim.get(organizationId) ?? rowsBetweenTrims) + 1);
    for (const [organizationId, count] of this.savedSinceTrim)
      if (count >= rowsBetweenTrims) await this.trim(organizationId);
  }

  /** Each member's oldest go first, so that one busy agent can't push out everyone else's. */
  private async trim(organizationId: string): Promise<void> {
    this.savedSinceTrim.set(organizationId, 0);
    for (const [among, limit] of [
      ["memberId", keptRows.perMember],
      ["organizationId", keptRows.perOrganization],
    ] as const) {
      await this.database.writeAside(
        `DELETE FROM "${this.table}" WHERE "id" IN (SELECT "id" FROM (
          SELECT "id", ROW_NUMBER() OVER (PARTITION BY "${among}" ORDER BY "lastAt" DESC) AS "place"
          FROM "${this.table}" WHERE "organizationId" = ?) AS "ranked" WHERE "place" > ${limit})`,
        [organizationId],
      );
    }
  }
}

/** A miss holds a search's text, so it goes when a payload would. A lesson holds none, and goes when a record would. */
export async function pruneSearches(
  database: Database,
  organizationId: string,
  { recordDays, payloadDays }: Retention,
): Promise<void> {
  const days = { SearchLesson: recordDays, SearchMiss: Math.min(recordDays ?? Infinity, payloadDays ?? Infinity) };
  for (const table of tables) {
    const sql = `DELETE FROM "${table}" WHERE "organizationId" = ? AND "lastAt" < ?`;
    await database.writeAside(sql, [
      organizationId,
      cutoffOf(Math.min(days[table] ?? Infinity, keptRows.days)) as Date,
    ]);
  }
}

/** Of every organization, whatever its retention. */
export async function pruneOldSearches(database: Database): Promise<void> {
  const { client } = database;
  const before = new Date(Date.now() - keptRows.days * dayMs);
  const old = { where: { lastAt: { lt: before } }, select: { id: true } };
  // Looking first, since a write would hold up the calls' records.
  if (!(await client.searchLesson.findFirst(old)) && !(await client.searchMiss.findFirst(old))) return;
  for (const table of tables) await database.writeAside(`DELETE FROM "${table}" WHERE "lastAt" < ?`, [before]);
}
