import { readState } from "@/server/platform/database/direct/database-state";
import { quotedNames } from "@/server/platform/database/direct/direct-connection";
import type { DirectConnection, Row, Table } from "@/server/platform/database/direct/direct-connection";
import { withConnection } from "@/server/platform/database/direct/with-connection";
import { addressOf, describePlace, inspectDatabase, type Place } from "@/server/platform/database/locate";
import * as migrating from "@/server/platform/database/migrations";
import { messageOf, StartupError } from "@/server/platform/errors";
import { changeWhole } from "./exclusively";
import { batchesIn, tablesOf, type Snapshot } from "./snapshot";
import { Tally } from "./tally";

export interface LoadOptions {
  /** PostgreSQL can't hold a NUL in a text. */
  replaceNul?: boolean;
}

export interface Loaded {
  rows: number;
  tables: number;
  /** How many texts had a NUL replaced. */
  replaced: number;
  /** The migrations that followed, for an older release's data. */
  migrated: string[];
}

/** All or nothing. It commits only when every table reads back as it was given. The caller is `holdingFolder`. */
export async function loadSnapshot(place: Place, snapshot: Snapshot, options: LoadOptions): Promise<Loaded> {
  // Also before the transaction, whose connection would tidy a SQLite file as it closes.
  if ((await inspectDatabase(place)).migrations.length > 0)
    await withConnection(addressOf(place), "read", (connection) => requireUnused(place, connection));
  return changeWhole(place, async (target) => {
    await dropUnusedTables(place, target);
    const folder = migrating.migrationsFolderOf(target.kind);
    await migrate(target, migrating.migrationsNamed(folder, snapshot.migrations));

    const tables = tablesOf(snapshot);
    const given = new Tally();
    let replaced = 0;
    await target.inAnyOrder(tables, async () => {
      for await (const batch of snapshot.batches) {
        const table = tables.find(({ name }) => name === batch.table) as Table;
        if (target.kind === "postgresql") replaced += clearOfNul(table, batch.rows, options);
        given.add(batch);
        await insert(target, table, batch.rows);
      }
    });
    const unlike = given.tablesUnlike(await Tally.of(batchesIn(target, tables)));
    if (unlike.length > 0)
      throw new StartupError(`The database altered the rows of ${unlike.join(", ")}. Nothing was changed.`);

    const later = migrating.pendingMigrations(folder, snapshot.migrations);
    await migrate(target, later);
    // Or the first queries would be planned for empty tables.
    if (target.kind === "postgresql") await target.run(`ANALYZE ${quotedNames(tablesOf(await readState(target)))}`);
    return { rows: given.rows, tables: tables.length, replaced, migrated: later.map(({ name }) => name) };
  });
}

async function requireUnused(place: Place, connection: DirectConnection): Promise<void> {
  const owners = await connection.query(`SELECT 1 FROM "Account" UNION SELECT 1 FROM "Organization"`);
  if (owners.length === 0) return;
  throw new StartupError(
    `There is data in ${describePlace(place)} already, and it is never replaced. Name an empty one. Nothing was changed.`,
  );
}

/** A server that started once, and that nobody claimed, leaves tables with nothing to keep. */
async function dropUnusedTables(place: Place, target: DirectConnection): Promise<void> {
  const state = await readState(target);
  if (state.migrations.length === 0) return;
  await requireUnused(place, target);
  const tables = [...tablesOf(state), { name: migrating.migrationsTable }];
  if (target.kind === "postgresql") await target.run(`DROP TABLE ${quotedNames(tables)}`);
  else for (const { name } of tables) await target.run(`DROP TABLE "${name}"`);
}

async function migrate(target: DirectConnection, migrations: migrating.Migration[]): Promise<void> {
  await target.run(migrating.createMigrationsTable);
  for (const { name, sql } of migrations) {
    await target.run(sql);
    await target.query(`INSERT INTO ${migrating.migrationsTable} VALUES (?)`, [name]);
  }
}

async function insert(target: DirectConnection, table: Table, rows: Row[]): Promise<void> {
  try {
    await target.insert(table, rows);
  } catch (error) {
    throw new StartupError(`The rows of ${table.name} can't be stored: ${messageOf(error)}. Nothing was changed.`);
  }
}

/** Answers how many texts it changed. */
function clearOfNul({ name, columns }: Table, rows: Row[], { replaceNul }: LoadOptions): number {
  let count = 0;
  for (const row of rows) {
    row.forEach((value, at) => {
      if (typeof value !== "string" || !value.includes("\0")) return;
      if (!replaceNul) {
        const key = JSON.stringify(row.filter((_, index) => columns[index]?.isKey));
        throw new StartupError(
          `${name}.${columns[at]?.name} holds a NUL character in the row ${key}, which PostgreSQL can't store. --replace-nul puts U+FFFD in place of each. Nothing was changed.`,
        );
      }
      row[at] = value.replaceAll("\0", "\ufffd");
      count++;
    });
  }
  return count;
}
