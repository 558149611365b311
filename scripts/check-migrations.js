import { listMigrations, readMigrations } from "./database/migration-files.js";
import { findMissingSql } from "./database/schema-engine.js";
import { dialects } from "./database/schema.js";
import { runScript, ScriptError } from "./lib/script-error.js";

await runScript(async () => {
  const names = dialects.map(listMigrations);
  const unpaired = names.flat().find((name) => !names.every((list) => list.includes(name)));
  if (unpaired) throw new ScriptError(`The migration ${unpaired} exists for one database only. Each needs it.`);

  for (const dialect of dialects) {
    const missingSql = await findMissingSql(dialect, readMigrations(dialect));
    if (missingSql) {
      throw new ScriptError(
        `The ${dialect} migrations don't match prisma/schema. They lack:\n\n${missingSql}\n` +
          "Write a migration with: npm run db:migration -- <name>",
      );
    }
  }
  console.log("The migrations of both databases match the schema.");
});
