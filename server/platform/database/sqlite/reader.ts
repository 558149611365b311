import Sqlite from "better-sqlite3";
import type { SqlValue } from "../database";
import type { Reader } from "../reader";
import { keptStatements } from "./reuse-statements";

export const toSqliteValues = (values: SqlValue[]) =>
  values.map((value) => (value instanceof Date ? Number(value) : value));

export function sqliteReader(file: string): Reader {
  // Its reads are long and don't repeat, so a large page cache would only take memory.
  const connection = new Sqlite(file, { readonly: true }).exec("PRAGMA cache_size = -2000");
  const statements = keptStatements(connection);
  return {
    all: <Row>(sql: string, values: SqlValue[]) =>
      Promise.resolve(statements.memo(sql).all(toSqliteValues(values)) as Row[]),
    millisecondsOf: (column) => `"${column}"`,
    close: () => Promise.resolve(void connection.close()),
  };
}
