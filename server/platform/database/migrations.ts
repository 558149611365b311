import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StartupError } from "../errors";
import { projectRoot } from "../project-root";
import type { DatabaseAddress } from "./database";

export interface Migration {
  name: string;
  sql: string;
}

export const migrationsTable = "_toolgate_migrations";
export const createMigrationsTable = `CREATE TABLE IF NOT EXISTS ${migrationsTable} (name TEXT PRIMARY KEY)`;

export const migrationsFolderOf = (kind: DatabaseAddress["kind"]) => join(projectRoot, "prisma", "migrations", kind);

export function pendingMigrations(folder: string, applied: string[], subject = "The database"): Migration[] {
  const known = readdirSync(folder)
    .filter((name) => name.endsWith(".sql"))
    .sort();
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new StartupError(
      `${subject} comes from a newer Toolgate (it has the migration ${unknown}). Upgrade this one. Nothing was changed.`,
    );
  }
  return known
    .filter((name) => !applied.includes(name))
    .map((name) => ({ name, sql: readFileSync(join(folder, name), "utf8") }));
}

export function migrationsNamed(folder: string, names: string[]): Migration[] {
  return pendingMigrations(folder, []).filter(({ name }) => names.includes(name));
}
