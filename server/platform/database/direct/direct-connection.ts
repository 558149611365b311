import type { DatabaseAddress } from "../database";

export type ColumnType = "text" | "integer" | "bigint" | "float" | "boolean" | "time" | "bytes";

export interface Column {
  name: string;
  type: ColumnType;
  isKey: boolean;
}

export interface Table {
  name: string;
  columns: Column[];
}

/**
 * A table's values in the order of its columns, alike from either database and exact in JSON. A time is milliseconds
 * since 1970, bytes are base64, and a number that JSON would alter is text.
 */
export type Row = (string | number | boolean | null)[];

/** One plain connection, for work on a whole database. It knows no model, so it serves any release's tables. */
export interface DirectConnection {
  kind: DatabaseAddress["kind"];
  /** Any number of statements. */
  run(sql: string): Promise<void>;
  /** One statement. Each `?` takes a value. */
  query<Result>(sql: string, values?: Row): Promise<Result[]>;
  hasTable(name: string): Promise<boolean>;
  /** A reading connection sees one moment from here on. A writing one's work is undone unless it runs COMMIT. */
  begin(): Promise<void>;
  /** In batches of about `batchCharacters`, in no order. Nothing else can be asked until the last. */
  read(table: Table): AsyncIterable<Row[]> | Iterable<Row[]>;
  insert(table: Table, rows: Row[]): Promise<void>;
  /** Lets `work` insert rows before those that they refer to. */
  inAnyOrder(tables: Table[], work: () => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

export type Access = "read" | "write";

/** What PostgreSQL lists such a connection as. */
export const maintenanceName = "toolgate maintenance";

export const batchCharacters = 256 * 1024;

/** Roughly what a row takes as JSON. */
export const charactersIn = (row: Row): number =>
  row.reduce<number>((sum, value) => sum + (typeof value === "string" ? value.length : 8), 0);

export const quotedNames = (things: { name: string }[]) => things.map(({ name }) => `"${name}"`).join();

export const exactFloat = (value: number) => (Number.isFinite(value) ? value : String(value));
