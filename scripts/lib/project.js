import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));

/** @param {...string} segments */
export function inProject(...segments) {
  return join(projectRoot, ...segments);
}

/** Inside `node_modules`, so that what is remembered here goes when the installation does. */
export const cacheFolder = inProject("node_modules", ".cache", "toolgate");

export function readManifest() {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(inProject("package.json"), "utf8"));
  return /** @type {{ engines: { node: string }, dependencies: Record<string, string> }} */ (manifest);
}
