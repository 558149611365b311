import type { Database } from "../database";
import { PrismaClient } from "../generated/sqlite/client";
import { markingLateRecords } from "../stale-spans";
import { migrateSqlite } from "./migrate";
import { toSqliteValues } from "./reader";
import { SqliteRecordSink } from "./record-sink";
import { RecordThread } from "./record-thread";
import { SafeSqliteAdapter } from "./safe-adapter";

export function openSqlite(file: string, migrationsFolder?: string): Database {
  if (migrationsFolder) migrateSqlite(file, migrationsFolder);
  const client = new PrismaClient({ adapter: new SafeSqliteAdapter(file) });
  const thread = new RecordThread(file);
  const writeAside: Database["writeAside"] = (sql, values) => thread.write({ sql, values: toSqliteValues(values) });
  const records = markingLateRecords(new SqliteRecordSink(file, thread), writeAside);
  return {
    kind: "sqlite",
    location: file,
    client,
    records,
    writeAside,
    // The data folder's lock rules out other replicas.
    announce: () => Promise.resolve(),
    listen: () => Promise.resolve(),
    async close() {
      await records.close();
      await client.$disconnect();
    },
  };
}
