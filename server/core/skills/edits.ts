import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { parsePath, SKILL_FILE } from "./format/paths";
import { skillLimits } from "./limits";
import { changeOf, isFile, isInside, placeOf } from "./tree";
import type { Content, Entry, EntryChange, FileEntry, Place, Tree } from "./tree";

// What each edit changes in a tree, or why it can't be made. Paths have been through `parsePath`.

type Entries = Pick<Tree, "get">;

const invalid = (path: string, message: string) => new ToolgateError("INVALID_ARGUMENTS", message, { path });

const taken = ({ path, type }: Entry, advice: string) =>
  new ToolgateError("CONFLICT", `\`${path}\` is already a ${type}. ${advice}`, { reason: "path_taken", path });

function requireEntry(tree: Tree, path: string): Entry {
  const entry = tree.get(placeOf(path).key);
  if (entry?.path === path) return entry;
  const advice = entry ? `Try \`${entry.path}\`.` : "Call list_skill_files for the paths.";
  throw new ToolgateError("NOT_FOUND", `The skill has no \`${path}\`. ${advice}`, { path });
}

export function requireFile(tree: Tree, path: string): FileEntry {
  const entry = requireEntry(tree, path);
  if (isFile(entry)) return entry;
  throw invalid(path, `\`${path}\` is a folder. Give the path of a file.`);
}

export function requireFolder(tree: Tree, path: string): Entry {
  const entry = requireEntry(tree, path);
  if (!isFile(entry)) return entry;
  throw invalid(path, `\`${path}\` is a file. Give the path of a folder.`);
}

function occupantOf(entries: Entries, { path, key }: Place): Entry | undefined {
  const entry = entries.get(key);
  if (!entry || entry.path === path) return entry;
  throw invalid(
    path,
    `\`${path}\` and \`${entry.path}\` would be one name on macOS or Windows. Use that spelling, or another name.`,
  );
}

function makeParents(entries: Entries, path: string): EntryChange[] {
  const end = path.lastIndexOf("/");
  return end < 0 ? [] : makeFolder(entries, path.slice(0, end));
}

export function makeFolder(entries: Entries, path: string): EntryChange[] {
  const place = placeOf(path);
  const occupant = occupantOf(entries, place);
  if (occupant && isFile(occupant)) throw taken(occupant, "Choose another name for the folder.");
  return occupant ? [] : [...makeParents(entries, path), { after: { type: "folder", ...place } }];
}

/** A file that is overwritten stays as executable as it was, unless told. */
export function putFile(entries: Entries, path: string, content: Content, executable?: boolean): EntryChange[] {
  const place = placeOf(path);
  const parents = makeParents(entries, path);
  const before = occupantOf(entries, place);
  if (before && !isFile(before)) throw taken(before, "Choose another name for the file.");
  const after = { type: "file", ...place, content, executable: executable ?? before?.executable ?? false } as const;
  return [...parents, ...changeOf(before, after)];
}

function requireMovable({ path }: Entry): void {
  if (path !== SKILL_FILE) return;
  throw invalid(path, `Every skill needs its ${SKILL_FILE}. Change it with update_skill, or call delete_skill.`);
}

export function remove(tree: Tree, entry: Entry): EntryChange[] {
  requireMovable(entry);
  return [entry, ...tree.within(entry)].map((before) => ({ before }));
}

export function move(tree: Tree, fromPath: string, toPath: string): EntryChange[] {
  const source = requireEntry(tree, fromPath);
  requireMovable(source);
  const target = placeOf(toPath);
  const occupant = tree.get(target.key);
  // An entry may take another spelling of its own name.
  if (occupant && (occupant !== source || toPath === fromPath))
    throw taken(occupant, "Delete it first, or choose another path.");
  if (isInside(target, source)) throw invalid(toPath, `\`${fromPath}\` can't move into itself. Choose another path.`);

  const moves = [source, ...tree.within(source)].map((before) => {
    const path = toPath + before.path.slice(fromPath.length);
    return { before, after: { ...before, path, key: target.key + before.key.slice(source.key.length) } };
  });
  const paths = moves.map(({ after }) => after.path);
  // Only the longest and the deepest can have passed a limit.
  for (const measure of [(path: string) => Buffer.byteLength(path), (path: string) => path.split("/").length]) {
    const sizes = paths.map(measure);
    parsePath(paths[sizes.indexOf(Math.max(...sizes))] as string);
  }
  return [...makeParents(tree, toPath), ...moves];
}

export function requireWithinLimits(counts: { files: number; folders: number; bytes: number }): void {
  const bounds = [
    [counts.files, skillLimits.files, `${skillLimits.files} files`],
    [counts.folders, skillLimits.folders, `${skillLimits.folders} folders`],
    [counts.bytes, skillLimits.bytes, `${skillLimits.bytes / megabyte} MB`],
  ] as const;
  for (const [count, limit, words] of bounds) {
    if (count <= limit) continue;
    throw new ToolgateError("TOO_LARGE", `A skill holds at most ${words}. Delete some, or split the skill.`, { limit });
  }
}
