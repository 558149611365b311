import { migrationsFolderOf, migrationsTable, pendingMigrations } from "../migrations";
import type { DirectConnection } from "./direct-connection";

export interface DatabaseState {
  /** The names of those that it has had. */
  migrations: string[];
  /** Absent until a server has started on it. */
  secretKeyId?: string;
}

/** Reads, and refuses a newer release's database. */
export async function readState(connection: DirectConnection): Promise<DatabaseState> {
  if (!(await connection.hasTable(migrationsTable))) return { migrations: [] };
  const applied = await connection.query<{ name: string }>(`SELECT name FROM ${migrationsTable} ORDER BY name`);
  const migrations = applied.map(({ name }) => name);
  pendingMigrations(migrationsFolderOf(connection.kind), migrations);
  const [instance] = await connection.query<{ secretKeyId: string }>(`SELECT "secretKeyId" FROM "Instance"`);
  return { migrations, secretKeyId: instance?.secretKeyId };
}
