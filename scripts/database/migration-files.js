import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inProject } from "../lib/project.js";

/** @import { Dialect } from "./schema.js" */

/** @param {Dialect} dialect */
export function migrationFolder(dialect) {
  return inProject("prisma", "migrations", dialect);
}

/** @param {Dialect} dialect */
export function listMigrations(dialect) {
  const folder = migrationFolder(dialect);
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => name.endsWith(".sql"))
        .sort()
    : [];
}

/** @param {Dialect} dialect */
export function readMigrations(dialect) {
  return listMigrations(dialect).map((name) => readFileSync(join(migrationFolder(dialect), name), "utf8"));
}
