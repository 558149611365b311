import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { connectSqlite } from "../sqlite/connection";
import { batchCharacters, charactersIn, exactFloat, quotedNames } from "./direct-connection";
import type { Access, Column, ColumnType, DirectConnection, Row } from "./direct-connection";

type Value = Row[number];

function selectionOf({ name, type }: Column): string {
  if (type === "bigint") return `CAST("${name}" AS TEXT)`;
  // A column's own default is a time in words.
  if (type === "time")
    return `iif(typeof("${name}") = 'text', round(unixepoch("${name}", 'subsec') * 1000), "${name}")`;
  return `"${name}"`;
}

function fromStored(value: unknown, type: ColumnType | undefined): Value {
  if (value === null) return null;
  if (Buffer.isBuffer(value)) return value.toString(type === "bytes" ? "base64" : "utf8");
  if (type === "boolean") return value !== 0;
  return type === "float" ? exactFloat(value as number) : (value as Value);
}

function toStored(value: Value, type: ColumnType | undefined): unknown {
  if (value === null) return null;
  if (type === "bytes") return Buffer.from(value as string, "base64");
  return type === "boolean" || type === "float" ? Number(value) : value;
}

function open(file: string, access: Access): Sqlite.Database {
  if (access === "write") return connectSqlite(file).exec("PRAGMA foreign_keys = OFF");
  // One that may write would merge a crashed server's log into the file. One that may not would leave an empty log behind.
  return new Sqlite(file, { readonly: existsSync(`${file}-wal`), fileMustExist: true }).exec("PRAGMA query_only = ON");
}

export function connectDirectly(file: string, access: Access): DirectConnection {
  const database = open(file, access);
  const run = (sql: string) => Promise.resolve(void database.exec(sql));
  const query = <Result>(sql: string, values: Row = []) => {
    const statement = database.prepare<[Row], Result>(sql);
    if (statement.reader) return Promise.resolve(statement.all(values));
    statement.run(values);
    return Promise.resolve([]);
  };
  return {
    kind: "sqlite",
    run,
    query,
    hasTable: async (name) => (await query("SELECT 1 FROM sqlite_schema WHERE name = ?", [name])).length > 0,
    begin: () => run(access === "write" ? "BEGIN IMMEDIATE" : "BEGIN; SELECT count(*) FROM sqlite_schema"),

    *read({ name, columns }) {
      const statement = database.prepare<[], unknown[]>(`SELECT ${columns.map(selectionOf).join()} FROM "${name}"`);
      let batch: Row[] = [];
      let characters = 0;
      for (const stored of statement.raw().iterate()) {
        const row = stored.map((value, at) => fromStored(value, columns[at]?.type));
        batch.push(row);
        if ((characters += charactersIn(row)) < batchCharacters) continue;
        yield batch;
        [batch, characters] = [[], 0];
      }
      if (batch.length > 0) yield batch;
    },

    insert({ name, columns }, rows) {
      const places = columns.map(() => "?").join();
      const statement = database.prepare(`INSERT INTO "${name}" (${quotedNames(columns)}) VALUES (${places})`);
      for (const row of rows) statement.run(row.map((value, at) => toStored(value, columns[at]?.type)));
      return Promise.resolve();
    },

    inAnyOrder: (_tables, work) => work(),
    close: () => Promise.resolve(void database.close()),
  };
}
