import { PrismaPg } from "@prisma/adapter-pg";
import { Pool, type ClientBase, type PoolConfig } from "pg";
import { messageOf } from "../../errors";
import { limits } from "../../limits";
import { logger } from "../../logger";
import type { Client, Database } from "../database";
import { PrismaClient } from "../generated/postgresql/client";
import { markingLateRecords } from "../stale-spans";
import { DatabaseUnreachable } from "../storage-fault";
import { changeChannel, listenForChanges } from "./change-channel";
import { Connection, Connections } from "./connections";
import { migratePostgres } from "./migrate";
import { toPostgresQuery } from "./reader";
import { postgresRecordSink } from "./record-sink";

// A server may be set to acknowledge commits before they are on disk. Any other setting is at least as safe as "on"
// locally. And a replica that freezes in a transaction must not hold its locks for good.
const prepareSession = `
  SELECT pg_backend_pid() AS pid,
    (SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'),
    (SELECT set_config('idle_in_transaction_session_timeout', $1, false)
      WHERE current_setting('idle_in_transaction_session_timeout') = '0')`;

function openPool(config: PoolConfig, idleInTransactionSeconds: number): Pool {
  async function onConnect(connection: ClientBase): Promise<void> {
    const { rows } = await connection.query<{ pid: number }>(prepareSession, [`${idleInTransactionSeconds}s`]);
    if (connection instanceof Connection) connection.pid = rows[0]?.pid;
  }
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, though its types don't say so
  return new Pool({ ...config, onConnect }).on("error", (error) => {
    if (!(error instanceof DatabaseUnreachable))
      logger.warn({ cause: messageOf(error) }, "Lost an idle database connection");
  });
}

/** A socket's error doesn't say whose socket it was. */
function rethrowNamed(error: unknown): never {
  throw error instanceof Error && "syscall" in error ? new DatabaseUnreachable(error.message) : error;
}

export async function openPostgres(connectionString: string, migrationsFolder?: string): Promise<Database> {
  const config = { connectionString, application_name: "toolgate", keepAlive: true };
  const connections = new Connections();
  const pooled = { ...config, Client: connections.Pooled, connectionTimeoutMillis: 10_000 };
  // A command that works beside the server may take as long as it needs.
  const idleInTransactionSeconds = migrationsFolder ? limits.transactionSeconds + 5 : 0;
  const pool = openPool(pooled, idleInTransactionSeconds);
  if (migrationsFolder) await migratePostgres(pool, migrationsFolder);
  const client = new PrismaClient({ adapter: new PrismaPg(pool) }) as unknown as Client;
  const sink = postgresRecordSink(openPool({ ...pooled, max: 1, idleTimeoutMillis: 0, query_timeout: 30_000 }, 0));
  const writeAside: Database["writeAside"] = async (sql, values) =>
    (await pool.query(toPostgresQuery(sql, values)).catch(rethrowNamed)).rowCount ?? 0;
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
      stopListening = await listenForChanges(config, listener, connections);
    },
    reachableForMs: () => connections.reachableForMs(),
    async close() {
      await Promise.all([stopListening?.(), records.close(), client.$disconnect()]);
      await pool.end();
    },
  };
}
