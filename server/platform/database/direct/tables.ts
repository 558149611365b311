import Sqlite from "better-sqlite3";
import type { Migration } from "../migrations";
import type { ColumnType, Table } from "./direct-connection";

const columnTypes: Record<string, ColumnType> = {
  TEXT: "text",
  INTEGER: "integer",
  BIGINT: "bigint",
  REAL: "float",
  BOOLEAN: "boolean",
  DATETIME: "time",
  BLOB: "bytes",
};

/**
 * The tables that SQLite's migrations make, which are PostgreSQL's too. So nobody keeps a list of them, and another
 * program's tables in the same database are left alone.
 */
export function tablesAfter(migrations: Migration[]): Table[] {
  const database = new Sqlite(":memory:");
  for (const { sql } of migrations) database.exec(sql);
  const names = database.prepare<[], string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name",
  );
  const columnsOf = database.prepare<[string], { name: string; type: string; pk: number }>(
    "SELECT name, type, pk FROM pragma_table_info(?) ORDER BY name",
  );
  const tables = names
    .pluck()
    .all()
    .map((table) => ({
      name: table,
      columns: columnsOf.all(table).map(({ name, type, pk }) => {
        const columnType = columnTypes[type];
        if (!columnType) throw new Error(`${table}.${name} is a ${type}, which a backup has no form for.`);
        return { name, type: columnType, isKey: pk > 0 };
      }),
    }));
  database.close();
  return tables;
}
