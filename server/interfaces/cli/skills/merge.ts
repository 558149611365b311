import { collisionKey } from "@/server/core/skills/format/paths";
import { folderMark } from "./folder";

type Marks = Map<string, string>;

export interface Merge {
  /** To be made as the gateway has them, or removed. A folder comes before what it holds. */
  taken: string[];
  /** Changed here alone. */
  kept: string[];
  /** Changed on both sides, or in the way of what is taken. */
  conflicts: string[];
}

const foldersAbove = (path: string) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

/** File by file. `base` is what both sides last had. With `isForced`, only what the skill never had is kept. */
export function planMerge(base: Marks, local: Marks, remote: Marks, isForced: boolean): Merge {
  const merge: Merge = { taken: [], kept: [], conflicts: [] };
  for (const path of [...new Set([...base.keys(), ...local.keys(), ...remote.keys()])].sort()) {
    const [was, here, there] = [base.get(path), local.get(path), remote.get(path)];
    if (here === there) continue;
    if (here === was || (isForced && (was ?? there))) merge.taken.push(path);
    else merge[there === was ? "kept" : "conflicts"].push(path);
  }

  // By keys, since some file systems take README.md for readme.md.
  const written = merge.taken.filter((path) => remote.has(path));
  const writtenKeys = new Set(written.map(collisionKey));
  const fileKeys = new Set(written.filter((path) => remote.get(path) !== folderMark).map(collisionKey));
  const neededFolders = new Set(written.flatMap(foldersAbove).map(collisionKey));
  const isInTheWay = (path: string) => {
    const key = collisionKey(path);
    if (!local.has(path)) return false;
    if (neededFolders.has(key) && local.get(path) !== folderMark) return true;
    return writtenKeys.has(key) || foldersAbove(key).some((folder) => fileKeys.has(folder));
  };
  return { ...merge, conflicts: [...merge.conflicts, ...merge.kept.filter(isInTheWay)] };
}
