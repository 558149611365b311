import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "../lib/project.js";
import { runTool } from "../lib/run-command.js";
import { deriveSchema, dialects } from "./schema.js";

const offlinePrisma = {
  // Prisma downloads its native schema engine unless it is given one, though generating never runs it.
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  CHECKPOINT_DISABLE: "1",
};

export async function generateClients() {
  await mkdir(cacheFolder, { recursive: true });
  await Promise.all(
    dialects.map(async (dialect) => {
      const schemaFile = join(cacheFolder, `${dialect}.prisma`);
      await writeFile(schemaFile, deriveSchema(dialect));
      await runTool("prisma", ["generate", "--schema", schemaFile, "--no-hints"], {
        env: offlinePrisma,
        stdout: "ignore",
      });
    }),
  );
}
