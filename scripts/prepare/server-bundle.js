import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { inProject, projectRoot, readManifest } from "../lib/project.js";
import { runCommand } from "../lib/run-command.js";
import { ScriptError } from "../lib/script-error.js";
import { wasmAsFile } from "./wasm-as-file.js";

/** The output is flat, so that code finds a worker beside itself and the project's root one level up. */
export function findEntryPoints() {
  const entryPoints = new Map([
    ["main", inProject("server", "main.ts")],
    ["write-manifest", inProject("server/interfaces/cli/operations/write-manifest.ts")],
  ]);
  const files = readdirSync(inProject("server"), { recursive: true, encoding: "utf8" });
  for (const worker of files.filter((file) => file.endsWith(".worker.ts"))) {
    const name = basename(worker, ".ts");
    const path = inProject("server", worker);
    const rival = entryPoints.get(name);
    if (rival) throw new ScriptError(`${rival} and ${path} would both become dist/${name}.js. Rename one.`);
    entryPoints.set(name, path);
  }
  return Object.fromEntries(entryPoints);
}

/**
 * A server that starts during a build never reads half a file, nor an entry point whose chunks are still missing.
 * @param {import("esbuild").OutputFile[]} files
 */
function publish(files) {
  const isChunk = (/** @type {{ path: string }} */ { path }) => basename(path).startsWith("chunk-");
  for (const { path, contents } of [...files.filter(isChunk), ...files.filter((file) => !isChunk(file))]) {
    const draft = join(dirname(path), `.draft-${process.pid}`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, contents);
    renameSync(draft, path);
  }
}

/**
 * Bundles every library but those in `dependencies`, which need files of their own when they run. So an installed
 * package is small, starts sooner and has the very versions that were tested.
 * @param {import("esbuild").BuildOptions} options
 */
export function bundle(options) {
  return build({
    absWorkingDir: projectRoot,
    bundle: true,
    platform: "node",
    target: "node20",
    external: Object.keys(readManifest().dependencies),
    // Its main file hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    // V8 keeps the source in memory. Names stay, for stack traces and profiles.
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: "warning",
    ...options,
    write: false,
  }).catch((/** @type {unknown} */ error) => {
    const isReported = error instanceof Error && "errors" in error;
    throw isReported ? new ScriptError("The server did not build. See the errors above.") : error;
  });
}

/** Leaves older chunks in `dist/`, since a running server may still load them. */
export async function bundleServer() {
  const everything = await bundle({
    entryPoints: findEntryPoints(),
    outdir: "dist",
    chunkNames: "chunk-[hash]",
    assetNames: "chunk-[hash]",
    plugins: [wasmAsFile],
    splitting: true,
    format: "esm",
    sourcemap: true,
    sourcesContent: false,
    // What CommonJS libraries expect, and an ES module lacks.
    define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
    banner: {
      js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
    },
  });
  const quickStart = await bundle({
    entryPoints: ["server/interfaces/cli/quick-start.ts"],
    outfile: "dist/quick-start.cjs",
    format: "cjs",
    define: { "import.meta.dirname": "__dirname" },
  });
  publish([...everything.outputFiles, ...quickStart.outputFiles]);
  await runCommand("Listing the commands", [process.execPath, "dist/write-manifest.js"]);
}
