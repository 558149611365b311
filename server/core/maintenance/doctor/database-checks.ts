import type { Config } from "@/server/platform/config";
import type { DatabaseState } from "@/server/platform/database/direct/database-state";
import type { DirectConnection } from "@/server/platform/database/direct/direct-connection";
import { withConnection } from "@/server/platform/database/direct/with-connection";
import { addressOf, inspectDatabase } from "@/server/platform/database/locate";
import { migrationsFolderOf, pendingMigrations } from "@/server/platform/database/migrations";
import { messageOf } from "@/server/platform/errors";
import { requireSecret } from "@/server/platform/root-secret";
import { sealedColumnsOf } from "../sealed-columns";
import { tablesOf } from "../snapshot";
import { failed, findingsOf, judgeSkew, ok, warning, type Finding, type Verdict } from "./finding";

const minPostgresVersion = 13;
const restoreAdvice = "Restore a backup with `toolgate restore`.";

export async function checkDatabase(config: Config): Promise<Finding[]> {
  let state: DatabaseState;
  try {
    state = await inspectDatabase(config);
  } catch (error) {
    const fix = config.databaseUrl && "Check DATABASE_URL, and that PostgreSQL takes connections from this machine.";
    const detail = messageOf(error);
    return [
      { check: "database", ...failed(detail, detail.includes("can't be opened") ? (fix ?? restoreAdvice) : undefined) },
    ];
  }
  const address = addressOf(config);
  if (address.kind === "sqlite" && state.migrations.length === 0)
    return findingsOf("database", () => ok("There is none yet. The first start makes it."));
  return withConnection(address, "read", async (connection) => [
    ...(await findingsOf("database", () => (connection.kind === "sqlite" ? checkSqlite : checkPostgres)(connection))),
    ...(await findingsOf("durability", () => checkDurability(connection))),
    ...(await findingsOf("migrations", () => checkMigrations(connection, state))),
    ...(await findingsOf("root secret", () => checkSecret(config, connection, state))),
    ...(await findingsOf("clock", () => checkClock(connection))),
  ]);
}

async function valueOf<Value>(connection: DirectConnection, expression: string): Promise<Value> {
  const [row] = await connection.query<{ value: Value }>(`SELECT (${expression}) AS value`);
  return row?.value as Value;
}

const settingOf = (connection: DirectConnection, name: string) =>
  valueOf<string>(connection, `current_setting('${name}')`);

async function checkSqlite(connection: DirectConnection): Promise<Verdict> {
  const fault = await valueOf<string>(connection, "SELECT * FROM pragma_quick_check LIMIT 1").catch(messageOf);
  if (fault !== "ok") return failed(`The file is damaged: ${fault}.`, restoreAdvice);
  return ok(`SQLite ${await valueOf<string>(connection, "sqlite_version()")}, and its file is sound.`);
}

async function checkPostgres(connection: DirectConnection): Promise<Verdict> {
  const version = await settingOf(connection, "server_version");
  const [encoding, isReadOnly] = [
    await settingOf(connection, "server_encoding"),
    (await settingOf(connection, "transaction_read_only")) === "on",
  ];
  if (encoding !== "UTF8") return failed(`Its encoding is ${encoding}.`, "Create the database with ENCODING 'UTF8'.");
  if (isReadOnly) return failed("It is read-only, as a standby is.", "Name the primary in DATABASE_URL.");
  if (!(await valueOf<boolean | null>(connection, "has_schema_privilege(current_schema(), 'CREATE')")))
    return failed("Its user may not create tables, as migrations do.", "Make that user the database's owner.");
  if (parseInt(version) < minPostgresVersion)
    return warning(`PostgreSQL ${version} is no longer maintained.`, `Upgrade it to ${minPostgresVersion} or later.`);
  return ok(`PostgreSQL ${version}.`);
}

async function checkDurability(connection: DirectConnection): Promise<Verdict> {
  if (connection.kind === "sqlite") return ok("Every commit is synced.");
  for (const name of ["fsync", "full_page_writes"]) {
    if ((await settingOf(connection, name)) === "off")
      return warning(`${name} is off, so a power cut can ruin the database.`, `Set ${name} = on in postgresql.conf.`);
  }
  return ok("fsync and full_page_writes are on, and Toolgate's commits wait for the disk.");
}

function checkMigrations({ kind }: DirectConnection, { migrations }: DatabaseState): Verdict {
  const pending = pendingMigrations(migrationsFolderOf(kind), migrations).map(({ name }) => name);
  if (migrations.length === 0) return ok("The database is empty. The first start makes its tables.");
  if (pending.length === 0) return ok(`All ${migrations.length} have run.`);
  return warning(`The next start runs ${pending.join(", ")}, with no way back.`, "Run `toolgate backup` first.");
}

async function checkSecret(config: Config, connection: DirectConnection, state: DatabaseState) {
  const { secretKeyId } = state;
  if (!secretKeyId) return undefined;
  const { file } = requireSecret(config, secretKeyId);
  for (const { table, column } of sealedColumnsOf(tablesOf(state))) {
    const strays = `SELECT 1 FROM "${table.name}" WHERE "${column.name}" <> '' AND "${column.name}" NOT LIKE ? LIMIT 1`;
    if ((await connection.query(strays, [`${secretKeyId}.%`])).length > 0) {
      const detail = `${table.name}.${column.name} has a value that another secret sealed, which won't open.`;
      return failed(detail, "Stop any server that has an old secret, and enter that credential or setting again.");
    }
  }
  return ok(`${file ?? "TOOLGATE_SECRET"} is the database's (id ${secretKeyId}).`);
}

async function checkClock(connection: DirectConnection): Promise<Verdict | undefined> {
  if (connection.kind === "postgresql") {
    const theirsMs = await valueOf<number>(connection, "date_part('epoch', clock_timestamp()) * 1000");
    return judgeSkew("PostgreSQL", Date.now() - theirsMs);
  }
  const newestOfEach = `SELECT max("startedAt") FROM "CallRecord" WHERE "organizationId" = "Organization"."id"`;
  const newestMs = await valueOf<number | null>(connection, `SELECT max((${newestOfEach})) FROM "Organization"`);
  return newestMs === null ? undefined : judgeSkew("the log's newest record", Math.min(0, Date.now() - newestMs));
}
