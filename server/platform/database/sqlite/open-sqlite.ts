import type { Database } from "../database";
import { PrismaClient } from "../generated/sqlite/client";
import { migrateSqlite } from "./migrate";
import { SqliteRecordSink } from "./record-sink";
import { RecordThread } from "./record-thread";
import { SafeSqliteAdapter } from "./safe-adapter";

export function openSqlite(file: string, migrationsFolder?: string): Database {
  if (migrationsFolder) migrateSqlite(file, migrationsFolder);
  const client = new PrismaClient({ adapter: new SafeSqliteAdapter(file) });
  const thread = new RecordThread(file);
  const records = new SqliteRecordSink(file, thread);
  return {
    kind: "sqlite",
    client,
    records,
    writeAside: (sql, values) =>
      thread.write({ sql, values: values.map((value) => (value instanceof Date ? Number(value) : value)) }),
    // The data folder's lock rules out other replicas.
    announce: () => Promise.resolve(),
    listen: () => Promise.resolve(),
    async close() {
      await records.close();
      await client.$disconnect();
    },
  };
}
