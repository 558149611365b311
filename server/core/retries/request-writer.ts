import type { Database } from "@/server/platform/database/database";
import type { CallRequest } from "@/server/platform/database/generated/sqlite/client";

interface Waiting {
  row: CallRequest;
  resolve: (isWritten: boolean) => void;
  reject: (error: unknown) => void;
}

const rowsInCommit = 50;

const changing = ["state", "aliveAt", "answerBytes"] as const;
const required = ["id", "organizationId", "memberId", "executionId", "callDigest", "createdAt", ...changing] as const;
const optional = ["connectionId", "sealedAnswer"] as const;
const places = `(${[...required.map(() => "?"), ...optional.map(() => "NULLIF(?, '')")].join()})`;
const insert = `INSERT INTO "CallRequest" ("${[...required, ...optional].join('", "')}") VALUES`;
const unlessTaken = `ON CONFLICT ("id") DO UPDATE
  SET ${[...changing, ...optional].map((column) => `"${column}" = excluded."${column}"`).join()}
  WHERE "CallRequest"."executionId" = excluded."executionId"`;

/** Every step of a `request_id` is the same upsert, so the steps of concurrent calls can share one synced commit. */
export class RequestWriter {
  private readonly queue: Waiting[] = [];
  private isDraining = false;

  constructor(private readonly database: Database) {}

  /** Resolves once the row is on disk, or with false if another call holds its id. */
  write(row: CallRequest): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const waiting = { row, resolve, reject };
      // PostgreSQL groups commits by itself, and statements of several rows could deadlock there.
      if (this.database.kind === "postgresql") return void this.commit([waiting]);
      this.queue.push(waiting);
      if (!this.isDraining) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    while (this.queue.length > 0) {
      await new Promise(setImmediate);
      await this.commit(this.queue.splice(0, rowsInCommit));
    }
    this.isDraining = false;
  }

  private async commit(batch: Waiting[]): Promise<void> {
    const rows = batch.map(({ row }) => row);
    const sql = `${insert} ${rows.map(() => places).join()} ${unlessTaken}`;
    const values = rows.flatMap((row) => [
      ...required.map((column) => row[column]),
      ...optional.map((column) => row[column] ?? ""),
    ]);
    try {
      const count = await this.database.writeAside(sql, values);
      const holders = count > 0 && count < rows.length ? await this.holdersOf(rows) : undefined;
      for (const { row, resolve } of batch) resolve(holders?.has(row.executionId) ?? count > 0);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }

  private async holdersOf(rows: CallRequest[]): Promise<Set<string>> {
    const where = { id: { in: rows.map(({ id }) => id) } };
    const found = await this.database.client.callRequest.findMany({ where, select: { executionId: true } });
    return new Set(found.map(({ executionId }) => executionId));
  }
}
