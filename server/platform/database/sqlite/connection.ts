import Sqlite from "better-sqlite3";

/** For every connection. Without `synchronous = FULL`, a power cut loses commits that were acknowledged. */
export const connectionPragmas = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA foreign_keys = ON;
`;

export function connectSqlite(file: string): Sqlite.Database {
  return new Sqlite(file).exec(connectionPragmas);
}
