import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { inProject } from "../lib/project.js";

/** Tests, and the hidden files that editors and file managers leave about, are part of no build. */
export const notBuilt = /\.test\.tsx?$|^\./;

/**
 * @param {string} path
 * @returns {string[]}
 */
function listFiles(path) {
  const stats = statSync(inProject(path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const names = readdirSync(inProject(path)).filter((name) => !notBuilt.test(name));
  return names.sort().flatMap((name) => listFiles(`${path}/${name}`));
}

/**
 * A digest of names and contents, so that a checkout or a copy that only changes times causes no rebuild.
 * @param {string[]} paths Files and folders, from the project's root. They need not exist.
 */
export function fingerprint(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(listFiles)) {
    const content = readFileSync(inProject(file));
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}
