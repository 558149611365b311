import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { commandLine } from "./cli";
import { connectSqlite, createTestStorage, type TestStorage } from "./storage";

type Settings = Pick<TestStorage, "env" | "dataDir">;

/** Runs the command with an installation's settings. */
export async function maintain({ env }: Settings, args: string[], more = {}, stdin?: Uint8Array) {
  return (await commandLine()).run(args, { env: { ...env, ...more }, stdin });
}

/** A data folder, even where the tests run on PostgreSQL. */
export async function createFolderStorage(): Promise<TestStorage> {
  const storage = await createTestStorage();
  const connect = () => connectSqlite(join(storage.dataDir, "toolgate.db"));
  const query = async (sql: string) => {
    const connection = await connect();
    return connection.query(sql).finally(() => connection.close());
  };
  return { ...storage, env: { TOOLGATE_DATA_DIR: storage.dataDir }, connect, query };
}

export const secretOf = ({ env, dataDir }: Settings) =>
  env.TOOLGATE_SECRET ?? readFileSync(join(dataDir, "secret"), "utf8").trim();

/** A digest of each file, but for SQLite's index of its log, which every reader writes. */
export function filesOf({ dataDir }: Settings): Record<string, string> {
  const names = readdirSync(dataDir).filter((name) => !name.endsWith("-shm"));
  const digestOf = (name: string) =>
    createHash("sha256")
      .update(readFileSync(join(dataDir, name)))
      .digest("hex");
  return Object.fromEntries(names.map((name) => [name, digestOf(name)]));
}

function textOf(value: unknown): string | null {
  if (value === null) return null;
  if (Buffer.isBuffer(value)) return value.toString("hex");
  return String(typeof value === "boolean" ? Number(value) : (value as string));
}

type Rows = Record<string, unknown>[];

/** Every row of every table, alike from either database. It shares no code with the backup that it checks. */
export async function readTables({ env, dataDir }: Settings): Promise<Record<string, string[]>> {
  const client = env.DATABASE_URL ? new pg.Client(env.DATABASE_URL) : undefined;
  client?.setTypeParser(pg.types.builtins.TIMESTAMP, (text) => Date.parse(`${text.replace(" ", "T")}Z`));
  await client?.connect();
  const file = client ? undefined : new Sqlite(join(dataDir, "toolgate.db")).defaultSafeIntegers();
  const all = async (sql: string) => (client ? (await client.query(sql)).rows : file?.prepare(sql).all()) as Rows;
  const names = client
    ? "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'"
    : "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
  const lineOf = (row: Rows[number]) =>
    JSON.stringify(
      Object.fromEntries(
        Object.keys(row)
          .sort()
          .map((column) => [column, textOf(row[column])]),
      ),
    );
  const tables: Record<string, string[]> = {};
  for (const { name } of (await all(names)) as { name: string }[])
    tables[name] = (await all(`SELECT * FROM "${name}"`)).map(lineOf).sort();
  await client?.end();
  file?.close();
  return tables;
}
