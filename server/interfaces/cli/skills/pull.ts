import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Failure } from "../failure";
import type { Gateway } from "../gateway/gateway";
import { note } from "../output/print";
import { withProgress } from "../output/progress";
import { folderMark, marksOf, scanFolder, type Entries } from "./folder";
import { planMerge } from "./merge";
import { downloadEntries, type Skill } from "./remote";
import { findTracking, saveTracking } from "./tracking";

/** Changes nothing if any file conflicts. */
export async function pullSkill(gateway: Gateway, skill: Skill, folder: string, isForced: boolean) {
  const { skill_id, name, version } = skill;
  const remote = await withProgress(`Pulling ${name}`, () => downloadEntries(gateway, skill));
  // From here on nothing waits, so neither Ctrl+C nor an edit comes between the comparison and the last write.
  const tracked = findTracking(gateway.url, folder);
  const known = tracked?.marks;
  const isCompared = (path: string) => remote.has(path) || Boolean(known?.has(path));
  const scan = existsSync(folder) ? scanFolder(folder, { followedLinks: "none", known, isCompared }) : undefined;
  const local = scan?.entries ?? (new Map() as Entries);
  // An emptied folder starts afresh.
  const tracking = local.size > 0 ? tracked : undefined;
  if (tracking && tracking.skill_id !== skill_id && !isForced) {
    const message = `${folder} holds another skill, ${tracking.skill_id}.`;
    throw new Failure("CONFLICT", `${message} Choose another folder, or replace it with --force.`);
  }
  const marks = marksOf(remote);
  const { taken, kept, conflicts } = planMerge(
    tracking?.marks ?? new Map<string, string>(),
    marksOf(local),
    marks,
    isForced,
  );
  // A folder that has become a file would take a `.git` with it.
  const newFiles = taken.filter((path) => remote.get(path)?.bytes && local.get(path)?.mark === folderMark);
  conflicts.push(...(scan?.leftOut ?? []).filter((path) => newFiles.some((file) => path.startsWith(`${file}/`))));
  if (conflicts.length > 0) {
    const message = `${folder} has edits that version ${version} of ${name} would overwrite: ${conflicts.join(", ")}.`;
    const advice = isForced
      ? "The skill never had these, so move them away yourself."
      : "Pull into another folder to compare, or drop your edits with --force.";
    throw new Failure("CONFLICT", `${message} Nothing changed. ${advice}`, { paths: conflicts });
  }
  write(folder, taken, local, remote);
  saveTracking(gateway.url, folder, { skill_id, name, version, marks });
  if (kept.length > 0) note(`Kept your own changes in ${folder}: ${kept.join(", ")}.`);
  return { skill_id, name, version, folder, changed: taken, kept };
}

function write(folder: string, paths: string[], local: Entries, remote: Entries): void {
  // A name here may be in another Unicode form than the skill's.
  const placeOf = (path: string): string =>
    path === "." ? folder : (local.get(path)?.file ?? join(placeOf(dirname(path)), basename(path)));
  for (const path of paths.toReversed()) {
    const { mark, file } = local.get(path) ?? {};
    if (!file) continue;
    if (mark !== folderMark || remote.has(path)) rmSync(file, { recursive: true });
    // A folder stays for as long as it holds anything of the user's.
    else if (readdirSync(file).length === 0) rmdirSync(file);
  }
  mkdirSync(folder, { recursive: true });
  for (const path of paths) {
    const entry = remote.get(path);
    if (!entry) continue;
    const file = placeOf(path);
    mkdirSync(entry.bytes ? dirname(file) : file, { recursive: true });
    // Exclusively, so that nothing is written through a link.
    if (entry.bytes) writeFileSync(file, entry.bytes, { flag: "wx", mode: entry.isExecutable ? 0o777 : 0o666 });
  }
}
