import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/**
 * The first of these programs that is installed.
 * @param {string[]} names
 * @param {string[]} [otherFolders] Looked in after PATH.
 */
export function findOnPath(names, otherFolders = []) {
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(Boolean), ...otherFolders];
  const candidates = names.flatMap((name) => folders.map((folder) => resolve(folder, name)));
  return candidates.find((file) => existsSync(file));
}
