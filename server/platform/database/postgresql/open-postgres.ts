import { PrismaPg } from "@prisma/adapter-pg";
import { Pool, type ClientBase, type PoolConfig } from "pg";
import { messageOf } from "../../errors";
import { logger } from "../../logger";
import type { Client, Database } from "../database";
import { PrismaClient } from "../generated/postgresql/client";
import { markingLateRecords } from "../stale-spans";
import { changeChannel, listenForChanges } from "./change-channel";
import { migratePostgres } from "./migrate";
import { toPostgresQuery } from "./reader";
import { postgresRecordSink } from "./record-sink";

// A server may be set to acknowledge commits before they are on disk. Any other setting is at least as safe as "on" locally.
const syncCommits =
  "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

function openPool(config: PoolConfig): Pool {
  const onConnect = (connection: ClientBase) => connection.query(syncCommits);
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, though its types don't say so
  return new Pool({ ...config, onConnect }).on("error", (error) =>
    logger.warn({ cause: messageOf(error) }, "Lost an idle database connection"),
  );
}

export async function openPostgres(connectionString: string, migrationsFolder?: string): Promise<Database> {
  const config = { connectionString, application_name: "toolgate", connectionTimeoutMillis: 10_000, keepAlive: true };
  const pool = openPool(config);
  if (migrationsFolder) await migratePostgres(pool, migrationsFolder);
  const client = new PrismaClient({ adapter: new PrismaPg(pool) }) as unknown as Client;
  const sink = postgresRecordSink(openPool({ ...config, max: 1, idleTimeoutMillis: 0, query_timeout: 30_000 }));
  const writeAside: Database["writeAside"] = async (sql, values) =>
    (await pool.query(toPostgresQuery(sql, values))).rowCount ?? 0;
  const records = markingLateRecords(sink, writeAside);
  let stopListening: (() => Promise<void>) | undefined;
  return {
    kind: "postgresql",
    location: connectionString,
    client,
    records,
    writeAside,
    async announce(transaction, message) {
      await transaction.$executeRaw`SELECT pg_notify(${changeChannel}, ${message})`;
    },
    async listen(listener) {
      stopListening = await listenForChanges(config, listener);
    },
    async close() {
      await Promise.all([stopListening?.(), records.close(), client.$disconnect()]);
      await pool.end();
    },
  };
}
