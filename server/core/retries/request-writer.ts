import type { Database } from "@/server/platform/database/database";
import type { CallRequest } from "@/server/platform/database/generated/sqlite/client";
import { systemCodeOf } from "@/server/platform/errors";

interface Waiting {
  row: CallRequest;
  resolve: (isWritten: boolean) => void;
  reject: (error: unknown) => void;
}

const rowsInCommit = 50;
const deadlockDetected = "40P01";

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
  private queue: Waiting[] = [];
  private isDraining = false;

  constructor(private readonly database: Database) {}

  /** Resolves once the row is on disk, or with false if another call holds its id. */
  write(row: CallRequest): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.queue.push({ row, resolve, reject });
      if (!this.isDraining) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    while (this.queue.length > 0) {
      await new Promise(setImmediate);
      await this.commit(this.takeBatch());
    }
    this.isDraining = false;
  }

  /** PostgreSQL takes each id once in a statement. In the order of their ids, replicas' batches can't deadlock. */
  private takeBatch(): Waiting[] {
    const batch = new Map<string, Waiting>();
    const left: Waiting[] = [];
    for (const waiting of this.queue) {
      if (batch.size < rowsInCommit && !batch.has(waiting.row.id)) batch.set(waiting.row.id, waiting);
      else left.push(waiting);
    }
    this.queue = left;
    return [...batch.values()].sort((a, b) => (a.row.id < b.row.id ? -1 : 1));
  }

  private async commit(batch: Waiting[]): Promise<void> {
    const rows = batch.map(({ row }) => row);
    const sql = `${insert} ${rows.map(() => places).join()} ${unlessTaken}`;
    const values = rows.flatMap((row) => [
      ...required.map((column) => row[column]),
      ...optional.map((column) => row[column] ?? ""),
    ]);
    try {
      const count = await this.database.writeAside(sql, values).catch((error: unknown) => {
        // A sweep locks its rows in another order.
        if (systemCodeOf(error) === deadlockDetected) return this.database.writeAside(sql, values);
        throw error;
      });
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
