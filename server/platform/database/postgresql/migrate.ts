import type { Pool } from "pg";
import { createMigrationsTable, migrationsTable, pendingMigrations } from "../migrations";

/** All pending migrations or none. Replicas that start together take turns. */
export async function migratePostgres(pool: Pool, folder: string): Promise<void> {
  const connection = await pool.connect();
  try {
    await connection.query("BEGIN");
    await connection.query("SELECT pg_advisory_xact_lock(hashtext($1))", [migrationsTable]);
    await connection.query(createMigrationsTable);
    const { rows } = await connection.query<{ name: string }>(`SELECT name FROM ${migrationsTable}`);
    const applied = rows.map(({ name }) => name);
    for (const { name, sql } of pendingMigrations(folder, applied)) {
      await connection.query(sql);
      await connection.query(`INSERT INTO ${migrationsTable} VALUES ($1)`, [name]);
    }
    await connection.query("COMMIT");
  } finally {
    // Closing the connection rolls back whatever was not committed.
    connection.release(true);
  }
}
