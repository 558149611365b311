import { Readable } from "node:stream";
import { Client, Query, type QueryArrayConfig } from "pg";
import { migrationsTable } from "../migrations";
import { toPostgresQuery } from "../postgresql/reader";
import { batchCharacters, charactersIn, exactFloat, maintenanceName, quotedNames } from "./direct-connection";
import type { Access, ColumnType, DirectConnection, Row, Table } from "./direct-connection";

/** For each type: SQL that reads a column in a row's form, and SQL that makes a value of that form's text. */
const conversions: Record<ColumnType, [read: (column: string) => string, write: (text: string) => string]> = {
  text: [String, String],
  integer: [String, (text) => `${text}::integer`],
  bigint: [(column) => `${column}::text`, (text) => `${text}::bigint`],
  float: [String, (text) => `${text}::float8`],
  boolean: [String, (text) => `${text}::boolean`],
  time: [
    (column) => `round(extract(epoch FROM ${column}) * 1000)::float8`,
    (text) => `timestamp 'epoch' + (${text} || ' milliseconds')::interval`,
  ],
  bytes: [(column) => `translate(encode(${column}, 'base64'), chr(10), '')`, (text) => `decode(${text}, 'base64')`],
};

const beginnings: Record<Access, string> = {
  read: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
  // A server that starts meanwhile waits for this lock, which it takes to migrate.
  write: `BEGIN; SET LOCAL synchronous_commit = on; SELECT pg_advisory_xact_lock(hashtext('${migrationsTable}'))`,
};
// A server's own time limits are meant for short requests.
const settings = `
  SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL extra_float_digits = 3`;

/** The socket is paused while a batch waits. A cursor fetches a number of rows, however large they are. */
function batchesOf(client: Client, { name, columns }: Table): Readable {
  const socket = client.connection.stream;
  const batches = new Readable({ objectMode: true, highWaterMark: 2, read: () => socket.resume() });
  const text = `SELECT ${columns.map((column) => conversions[column.type][0](`"${column.name}"`)).join()} FROM "${name}"`;
  const config: QueryArrayConfig = { text, rowMode: "array" };
  let batch: Row[] = [];
  let characters = 0;
  client
    .query(new Query<Row>(config))
    .on("row", (stored: Row) => {
      const row = stored.map((value) => (typeof value === "number" ? exactFloat(value) : value));
      batch.push(row);
      if ((characters += charactersIn(row)) < batchCharacters) return;
      if (!batches.push(batch)) socket.pause();
      [batch, characters] = [[], 0];
    })
    .on("error", (error) => batches.destroy(error))
    .on("end", () => {
      if (batch.length > 0) batches.push(batch);
      batches.push(null);
      socket.resume();
    });
  return batches;
}

export async function connectDirectly(connectionString: string, access: Access): Promise<DirectConnection> {
  const options = { application_name: maintenanceName, connectionTimeoutMillis: 10_000, keepAlive: true };
  // A lost connection also fails the next statement, which reports it.
  const client = new Client({ connectionString, ...options }).on("error", () => undefined);
  await client.connect();
  const run = async (sql: string) => {
    await client.query(sql);
  };
  const query = async <Result>(sql: string, values: Row = []) =>
    (await client.query(toPostgresQuery(sql, []).text, values)).rows as Result[];
  return {
    kind: "postgresql",
    run,
    query,
    hasTable: async (name) => (await query("SELECT 1 WHERE to_regclass(?) IS NOT NULL", [`"${name}"`])).length > 0,
    begin: () => run(`${beginnings[access]}; ${settings}`),
    read: (table) => batchesOf(client, table),

    async insert({ name, columns }, rows) {
      const values = columns.map(({ type }, at) => conversions[type][1](`(value ->> ${at})`));
      await query(
        `INSERT INTO "${name}" (${quotedNames(columns)}) SELECT ${values.join()} FROM jsonb_array_elements(?::jsonb)`,
        [JSON.stringify(rows)],
      );
    },

    // Adding the foreign keys back checks them. Switching them off would take a superuser.
    async inAnyOrder(tables, work) {
      const keys = await query<{ drop: string; add: string }>(
        `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
          format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
        FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY (string_to_array(?, ',')::regclass[])`,
        [quotedNames(tables)],
      );
      for (const { drop } of keys) await run(drop);
      await work();
      for (const { add } of keys) await run(add);
    },

    close: () => client.end(),
  };
}
