import { basename } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * Prisma ships its query compiler as a module of base64, whose source and string would stay in memory: 4.4 MB. This
 * makes it a file. Prisma hands `wasm` to `Buffer.from`, which asks an object for its `valueOf`.
 * @type {import("esbuild").Plugin}
 */
export const wasmAsFile = {
  name: "wasm-as-file",
  setup(build) {
    build.onLoad({ filter: /query_compiler_\w+\.\w+\.wasm-base64\.mjs$/, namespace: "file" }, ({ path }) => ({
      contents: `import { readFileSync } from "node:fs";
        import file from ${JSON.stringify(`decoded:${path}`)};
        export const wasm = { valueOf: () => readFileSync(new URL(file, import.meta.url)) };`,
    }));
    build.onResolve({ filter: /^decoded:/ }, ({ path }) => {
      const source = path.slice("decoded:".length);
      return { path: basename(source, "-base64.mjs"), namespace: "decoded", pluginData: source };
    });
    build.onLoad({ filter: /./, namespace: "decoded" }, async ({ pluginData }) => {
      /** @type {unknown} */
      const module = await import(pathToFileURL(String(pluginData)).href);
      return { contents: Buffer.from(/** @type {{ wasm: string }} */ (module).wasm, "base64"), loader: "file" };
    });
  },
};
