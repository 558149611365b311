import { PGlite } from "@electric-sql/pglite";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { pendingMigrations } from "./migrations";

// Each table gets a row as soon as it exists, and each later migration must keep every value in it.

const engines = {
  sqlite() {
    const database = new Sqlite(":memory:");
    database.pragma("foreign_keys = OFF");
    return {
      run: (sql) => database.exec(sql),
      read: (sql) => database.prepare(sql).all(),
      columns: `SELECT t.name AS "table", c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'`,
      close: () => database.close(),
    };
  },
  async postgresql() {
    const database = new PGlite();
    // Lets rows in before those that they refer to.
    await database.exec("SET session_replication_role = replica");
    return {
      run: (sql) => database.exec(sql),
      read: async (sql) => (await database.query(sql)).rows,
      columns: `SELECT table_name AS "table", column_name AS name, data_type AS type FROM information_schema.columns
        WHERE table_schema = 'public'`,
      close: () => database.close(),
    };
  },
};

function sampleOf({ name, type }) {
  // The same id everywhere, so that every reference holds.
  if (/text/i.test(type)) return /^id$|Id$/.test(name) ? "'id'" : `'${name}'`;
  if (/blob|bytea/i.test(type)) return "'bytes'";
  return /timestamp/i.test(type) ? "'2001-02-03 04:05:06'" : /bool/i.test(type) ? "true" : "7";
}

test.each(Object.keys(engines))(
  "no migration loses or alters a stored value on %s",
  async (kind) => {
    const { run, read, columns, close } = await engines[kind]();
    const stored = new Map();
    for (const { name, sql } of pendingMigrations(`prisma/migrations/${kind}`, [])) {
      await run(sql);
      if (kind === "sqlite") await run("PRAGMA foreign_keys = OFF");
      const all = await read(columns);
      for (const [table, rows] of stored)
        expect(await read(`SELECT * FROM "${table}"`), `${table} after ${name}`).toMatchObject(rows);

      for (const table of new Set(all.map((column) => column.table))) {
        const own = all.filter((column) => column.table === table);
        await run(`DELETE FROM "${table}"`);
        await run(
          `INSERT INTO "${table}" ("${own.map((column) => column.name).join('", "')}") VALUES (${own.map(sampleOf).join()})`,
        );
        stored.set(table, await read(`SELECT * FROM "${table}"`));
      }
    }
    expect(stored.get("Organization")).toMatchObject([{ name: "name" }]);
    await close();
  },
  60_000,
);
