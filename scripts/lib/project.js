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

/**
 * @typedef {object} Manifest
 * @property {string} name
 * @property {string} version
 * @property {string} [license]
 * @property {{ node: string }} engines
 * @property {Record<string, string>} dependencies
 */

export function readManifest(folder = ".") {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(inProject(folder, "package.json"), "utf8"));
  return /** @type {Manifest} */ (manifest);
}
