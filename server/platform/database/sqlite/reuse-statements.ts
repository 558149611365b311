import type { Database, Statement } from "better-sqlite3";
import { LRUCache } from "lru-cache";

// In characters of SQL. A longer statement lists ids or rows, and seldom comes again.
const keptSql = { max: 300, maxSize: 150_000, maxEntrySize: 4000 };

/** A statement's memory is SQLite's, which V8 doesn't count, so thousands would pile up until a full collection. */
export function keptStatements(connection: Database) {
  const prepare = connection.prepare.bind(connection);
  return new LRUCache<string, Statement>({
    ...keptSql,
    sizeCalculation: (_, sql) => sql.length,
    memoMethod: (sql) => prepare(sql),
  });
}

/** Prisma's adapter prepares a statement for each query, and binds it for good. This has it prepare each only once. */
export function reuseStatements(connection: Database): void {
  const [prepare, statements] = [connection.prepare.bind(connection), keptStatements(connection)];
  const bound = (statement: Statement, values: unknown[]) => ({
    reader: statement.reader,
    columns: () => statement.columns(),
    run: () => statement.run(values),
    raw: () => ({ all: () => statement.raw().all(values) }),
  });
  // A pragma may do its work as it is prepared.
  const statementOf = (sql: string) => (/^\s*pragma/i.test(sql) ? prepare(sql) : statements.memo(sql));
  Object.assign(connection, {
    prepare: (sql: string) => ({ bind: (values: unknown[]) => bound(statementOf(sql), values) }),
  });
}
