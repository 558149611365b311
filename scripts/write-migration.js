import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { listMigrations, migrationFolder, readMigrations } from "./database/migration-files.js";
import { findMissingSql } from "./database/schema-engine.js";
import { dialects } from "./database/schema.js";
import { projectRoot } from "./lib/project.js";
import { runScript, ScriptError } from "./lib/script-error.js";

function nextNumber() {
  const taken = dialects.flatMap(listMigrations).map((file) => Number.parseInt(file, 10));
  return String(Math.max(0, ...taken) + 1).padStart(4, "0");
}

await runScript(async () => {
  const name = process.argv[2] ?? "";
  if (!/^[a-z][a-z0-9_]*$/.test(name)) {
    throw new ScriptError("Name the migration in lower case, such as: npm run db:migration -- add_groups");
  }
  const changes = await Promise.all(
    dialects.map(async (dialect) => ({ dialect, sql: await findMissingSql(dialect, readMigrations(dialect)) })),
  );
  if (changes.every(({ sql }) => sql === undefined)) {
    console.log("The migrations already match prisma/schema. Nothing was written.");
    return;
  }
  // Both databases always get a file, so that a number means the same in each.
  const fileName = `${nextNumber()}_${name}.sql`;
  for (const { dialect, sql = "-- Nothing changes in this database.\n" } of changes) {
    const file = join(migrationFolder(dialect), fileName);
    mkdirSync(migrationFolder(dialect), { recursive: true });
    writeFileSync(file, sql);
    console.log(`Wrote ${relative(projectRoot, file)}`);
  }
  console.log("Read both before you commit them: a renamed column is written as a drop and an add, which loses data.");
});
