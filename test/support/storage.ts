import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";

const serverUrl = process.env.TOOLGATE_TEST_DATABASE_URL;
export const onPostgres = Boolean(serverUrl);

/** A connection of the test's own, beside the gateway's. */
export interface SqlConnection {
  query(sql: string): Promise<Record<string, unknown>[]>;
  close(): Promise<void>;
}

export interface TestStorage {
  env: Record<string, string>;
  dataDir: string;
  connect(): Promise<SqlConnection>;
  /** Runs one statement on a connection of its own. */
  query(sql: string): Promise<Record<string, unknown>[]>;
  remove(): Promise<void>;
}

export async function connectPostgres(url: string): Promise<SqlConnection> {
  const client = new pg.Client(url);
  await client.connect();
  return { query: async (sql) => (await client.query(sql)).rows, close: () => client.end() };
}

export async function connectSqlite(file: string): Promise<SqlConnection> {
  const database = new Sqlite(file);
  return {
    async query(sql) {
      const statement = database.prepare<[], Record<string, unknown>>(sql);
      if (statement.reader) return statement.all();
      statement.run();
      return [];
    },
    close: async () => void database.close(),
  };
}

async function queryOnce(connecting: Promise<SqlConnection>, sql: string) {
  const connection = await connecting;
  return connection.query(sql).finally(() => connection.close());
}

/** A new PostgreSQL database if TOOLGATE_TEST_DATABASE_URL is set, else a new data folder. */
export async function createTestStorage(): Promise<TestStorage> {
  const dataDir = await mkdtemp(join(tmpdir(), "toolgate-test-"));
  const env: Record<string, string> = { TOOLGATE_DATA_DIR: dataDir };
  const name = `toolgate_${randomUUID().replaceAll("-", "")}`;
  if (serverUrl) {
    await queryOnce(connectPostgres(serverUrl), `CREATE DATABASE ${name}`);
    env.DATABASE_URL = Object.assign(new URL(serverUrl), { pathname: name }).href;
    env.TOOLGATE_SECRET = randomUUID();
  }
  const connect = () =>
    env.DATABASE_URL ? connectPostgres(env.DATABASE_URL) : connectSqlite(join(dataDir, "toolgate.db"));
  return {
    env,
    dataDir,
    connect,
    query: (sql) => queryOnce(connect(), sql),
    async remove() {
      await rm(dataDir, { recursive: true, force: true });
      if (serverUrl) await queryOnce(connectPostgres(serverUrl), `DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}

/** Stands in for PostgreSQL's full disk: each write fails with that error, until the answer is called. */
export async function refuseWrites(storage: TestStorage): Promise<() => Promise<unknown>> {
  const define = (body: string) =>
    storage.query(`CREATE OR REPLACE FUNCTION on_write() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN ${body}; END'`);
  await define("RAISE disk_full");
  const connection = await storage.connect();
  for (const { tablename } of await connection.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
    await connection.query(
      `CREATE OR REPLACE TRIGGER on_write BEFORE INSERT OR UPDATE ON "${tablename}" EXECUTE FUNCTION on_write()`,
    );
  await connection.close();
  return () => define("RETURN NULL");
}
