import Sqlite from "better-sqlite3";

/**
 * For every connection. Without `synchronous = FULL`, a power cut loses commits that were acknowledged. Each commit
 * empties the other connections' page caches, so the driver's 16 MB for each would only take memory.
 */
export const connectionPragmas = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA foreign_keys = ON;
  PRAGMA cache_size = -4000;
`;

export function connectSqlite(file: string): Sqlite.Database {
  return new Sqlite(file).exec(connectionPragmas);
}
