import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { isSystemName } from "@/server/core/skills/format/paths";
import { skillLimits } from "@/server/core/skills/limits";
import { megabyte } from "@/server/platform/limits";
import { Failure } from "../failure";

/** A skill's file or folder, wherever it is from. */
export interface Entry {
  /** Equal for two entries that need no change. */
  mark: string;
  /** Absent from a folder and a link. */
  bytes?: Buffer;
  isExecutable?: boolean;
  /** Where it is on this machine. */
  file?: string;
}

/** By their paths in the skill, in NFC. */
export type Entries = Map<string, Entry>;

export const folderMark = "folder";

export function fileEntry(bytes: Buffer, isExecutable: boolean): Entry {
  return { mark: createHash("sha256").update(bytes).digest("hex") + (isExecutable ? "+x" : ""), bytes, isExecutable };
}

export const marksOf = (entries: Entries) => new Map([...entries].map(([path, { mark }]) => [path, mark]));

export interface Scan {
  entries: Entries;
  /** System files, and what is neither a file nor a folder. */
  leftOut: string[];
  copiedLinks: string[];
}

interface ScanOptions {
  /** `inside` refuses a link that leads out of the folder, since it may lead to a secret. */
  followedLinks: "none" | "inside" | "all";
  /** What was last pulled or pushed, for a system that has no executable bit. */
  known?: Map<string, string>;
  /** Any other path is listed but not opened, so that a `node_modules` beside a skill's files costs nothing. */
  isCompared?: (path: string) => boolean;
}

export function scanFolder(folder: string, { followedLinks, known, isCompared = () => true }: ScanOptions): Scan {
  const scan: Scan = { entries: new Map(), leftOut: [], copiedLinks: [] };
  const root = realpathSync(folder);
  let totalBytes = 0;
  const tooLarge = (what: string) => new Failure("TOO_LARGE", `${what}, which a skill can't. Move some of it away.`);

  function followLink(file: string, path: string, above: string[]) {
    const refuse = (fault: string) => new Failure("INVALID_ARGUMENTS", `${path} is a symbolic link ${fault}`);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) throw refuse("to nothing. Remove it.");
    const target = realpathSync(file);
    if (above.includes(target)) throw refuse("to a folder that holds it. Remove it.");
    const fromRoot = relative(root, target);
    if (followedLinks === "inside" && (fromRoot.split(sep)[0] === ".." || isAbsolute(fromRoot)))
      throw refuse(`to ${target}, outside the skill. To send a copy of that, add --follow-links.`);
    scan.copiedLinks.push(path);
    return stats;
  }

  function visit(parent: string, prefix: string, above: string[]): void {
    for (const name of readdirSync(parent).sort()) {
      const [file, path] = [join(parent, name), prefix + name.normalize("NFC")];
      if (isSystemName(name)) {
        scan.leftOut.push(path);
        continue;
      }
      if (scan.entries.has(path))
        throw new Failure("INVALID_ARGUMENTS", `${path} is there in two Unicode forms. Rename one.`);
      if (scan.entries.size >= skillLimits.files + skillLimits.folders)
        throw tooLarge(`${folder} holds over ${skillLimits.files} files or folders`);
      let stats = lstatSync(file);
      if (stats.isSymbolicLink() && followedLinks !== "none") stats = followLink(file, path, above);
      if (stats.isDirectory()) {
        scan.entries.set(path, { mark: folderMark, file });
        if (isCompared(path)) visit(file, `${path}/`, [...above, realpathSync(file)]);
      } else if (stats.isFile() && isCompared(path)) {
        if (stats.size > skillLimits.fileBytes)
          throw tooLarge(`${path} holds over ${skillLimits.fileBytes / megabyte} MB`);
        if ((totalBytes += stats.size) > skillLimits.bytes)
          throw tooLarge(`${folder} holds over ${skillLimits.bytes / megabyte} MB`);
        const isExecutable = process.platform === "win32" ? known?.get(path)?.endsWith("+x") : stats.mode & 0o100;
        scan.entries.set(path, { ...fileEntry(readFileSync(file), Boolean(isExecutable)), file });
      } else if (followedLinks === "none") scan.entries.set(path, { mark: "other", file });
      else scan.leftOut.push(path);
    }
  }

  visit(root, "", [root]);
  return scan;
}
