import { readFile } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { deriveSchema } from "./schema.js";

/** @import { Dialect } from "./schema.js" */

/** The package's own entry imports its WebAssembly as a module, which Node 20 can't do. */
async function loadSchemaEngine() {
  const bindingsUrl = import.meta.resolve("@prisma/schema-engine-wasm/schema_engine_bg");
  const bindings = await import("@prisma/schema-engine-wasm/schema_engine_bg");
  const code = await readFile(new URL("schema_engine_bg.wasm", bindingsUrl));
  const { instance } = await WebAssembly.instantiate(code, { "./schema_engine_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  /** @type {() => void} */ (instance.exports.__wbindgen_start)();
  return bindings.SchemaEngine;
}

const SchemaEngine = await loadSchemaEngine();

/** @param {Dialect} dialect */
async function openScratchDatabase(dialect) {
  if (dialect === "sqlite") {
    const connection = await new PrismaBetterSqlite3({ url: ":memory:" }).connect();
    return { connection, close: () => connection.dispose() };
  }
  const pglite = await PGlite.create();
  return { connection: await new PrismaPGlite(pglite).connect(), close: () => pglite.close() };
}

/**
 * Applies the migrations to an empty database in memory, and compares the outcome with the schema.
 * @param {Dialect} dialect
 * @param {string[]} migrations The SQL of each, in order.
 * @returns {Promise<string | undefined>} The SQL that the migrations lack, if any.
 */
export async function findMissingSql(dialect, migrations) {
  const { connection, close } = await openScratchDatabase(dialect);
  try {
    for (const sql of migrations) await connection.executeScript(sql);
    const connect = () => Promise.resolve(connection);
    const { provider, adapterName } = connection;
    const adapter = bindMigrationAwareSqlAdapterFactory({ provider, adapterName, connect, connectToShadowDb: connect });
    const schema = { path: "schema.prisma", content: deriveSchema(dialect) };
    const engine = await SchemaEngine.new({ datamodels: [[schema.path, schema.content]] }, () => undefined, adapter);
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files: [schema], configDir: "." },
      to: { tag: "schemaDatamodel", files: [schema] },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? undefined : `${(stdout ?? "").trim()}\n`;
  } finally {
    await close();
  }
}
