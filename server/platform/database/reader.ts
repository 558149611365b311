import type { DatabaseAddress, SqlValue } from "./database";

/** A worker thread's own read-only connection. */
export interface Reader {
  /** Each `?` takes a value. */
  all<Row>(sql: string, values: SqlValue[]): Promise<Row[]>;
  /** SQL for a DateTime column as milliseconds since 1970. */
  millisecondsOf(column: string): string;
  close(): Promise<void>;
}

/** Only that database's driver is loaded. */
export async function openReader({ kind, location }: DatabaseAddress): Promise<Reader> {
  return kind === "sqlite"
    ? (await import("./sqlite/reader")).sqliteReader(location)
    : (await import("./postgresql/reader")).postgresReader(location);
}
