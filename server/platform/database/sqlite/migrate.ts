import { createMigrationsTable, migrationsTable, pendingMigrations } from "../migrations";
import { connectSqlite } from "./connection";

/** All pending migrations or none. */
export function migrateSqlite(file: string, folder: string): void {
  const connection = connectSqlite(file);
  // A migration may rebuild a table, and dropping the old one must not cascade. This can't be set in a transaction.
  connection.pragma("foreign_keys = OFF");
  const migrate = connection.transaction(() => {
    connection.exec(createMigrationsTable);
    const applied = connection.prepare<[], string>(`SELECT name FROM ${migrationsTable}`).pluck().all();
    for (const { name, sql } of pendingMigrations(folder, applied)) {
      connection.exec(sql);
      connection.prepare(`INSERT INTO ${migrationsTable} VALUES (?)`).run(name);
    }
  });
  try {
    migrate.immediate();
  } finally {
    connection.close();
  }
}
