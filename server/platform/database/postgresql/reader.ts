import { Pool, type ClientBase } from "pg";
import type { SqlValue } from "../database";
import type { Reader } from "../reader";

export function toPostgresQuery(sql: string, values: SqlValue[]) {
  let count = 0;
  return {
    text: sql.replaceAll("?", () => `$${++count}`),
    // The driver would write a date in the machine's time zone, and the columns hold UTC.
    values: values.map((value) => (value instanceof Date ? value.toISOString() : value)),
  };
}

// Each of its statements walks a short stretch of an index, whatever the table's statistics suggest.
const settings = `
  SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
  SET default_transaction_read_only = on; SET statement_timeout = '30s'`;

export function postgresReader(connectionString: string): Reader {
  const pool = new Pool({
    connectionString,
    application_name: "toolgate analytics",
    max: 4,
    connectionTimeoutMillis: 10_000,
    // For a server that hangs, and so keeps no timeout of its own.
    query_timeout: 35_000,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, though its types don't say so
    onConnect: (connection: ClientBase) => connection.query(settings),
    // The pool drops a connection that fails while idle.
  }).on("error", () => undefined);
  return {
    all: async <Row>(sql: string, values: SqlValue[]) => (await pool.query(toPostgresQuery(sql, values))).rows as Row[],
    millisecondsOf: (column) => `round(date_part('epoch', "${column}") * 1000)`,
    close: () => pool.end(),
  };
}
