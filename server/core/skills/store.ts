import { setImmediate as yieldToCalls } from "node:timers/promises";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { megabyte } from "@/server/platform/limits";
import { storableText } from "@/server/platform/text";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import { readerOf, skillOf, type Skill } from "./access";
import { readContent, Staging } from "./contents";
import { makeFolder, putFile, requireFile, requireWithinLimits } from "./edits";
import { parsePath, SKILL_FILE } from "./format/paths";
import { readSkillFile } from "./format/skill-file";
import { skillLimits } from "./limits";
import { recheckSkill, requireVersion, type OpenSkill } from "./open-skill";
import { requireMayPublish, sharingChange } from "./sharing";
import { topicsOf } from "./shelves";
import { isFile, placeOf, Tree, type Entry, type EntryChange } from "./tree";
import { treeColumns } from "./trees";

export const revisionActions = ["create", "import", "write", "create_folder", "delete", "move", "restore"] as const;

/** What a revision says of itself. */
export interface RevisionNote {
  action: (typeof revisionActions)[number];
  path?: string;
  toPath?: string;
  restoredVersion?: number;
}

type Heading = Pick<Skill, "name" | "summary">;

function headingOf(skillFile: Uint8Array): Heading {
  const { name, summary } = readSkillFile(skillFile);
  const { nameCharacters, summaryCharacters } = skillLimits;
  if (name.length <= nameCharacters && summary.length <= summaryCharacters)
    return { name: storableText(name), summary: storableText(summary) };
  const message = `A skill's name has at most ${nameCharacters} characters, and its description ${summaryCharacters}. Shorten it.`;
  throw new ToolgateError("INVALID_ARGUMENTS", message, { path: SKILL_FILE });
}

function countsOf({ files, entries, byteCount }: Tree) {
  requireWithinLimits({ files: files.length, folders: entries.length - files.length, bytes: byteCount });
  return { fileCount: files.length, byteCount };
}

function revisionRow(author: Caller, skill: Skill, note: RevisionNote, changes: EntryChange[], tree: Tree) {
  const { id, organizationId, version, updatedAt } = skill;
  return {
    ...{ organizationId, skillId: id, version, createdAt: updatedAt, ...note },
    ...{ authorId: author.member.id, keyId: author.key?.id, changeCount: changes.length },
    ...treeColumns(version, changes, tree),
  };
}

function historyBytesWith(skill: Skill, row: ReturnType<typeof treeColumns>, staging?: Staging): number {
  const limit = skillLimits.historyBytes;
  const bytes = skill.historyBytes + (staging?.addedBytes ?? 0) + row.changes.length + (row.snapshot?.length ?? 0);
  if (bytes <= limit) return bytes;
  const message = `That would take the skill's history over ${limit / megabyte} MB, so nothing changed. Download the skill and import it as a new one, which starts with no history.`;
  throw new ToolgateError("TOO_LARGE", message, { reason: "history_full", limit });
}

interface Revision extends RevisionNote {
  expectedVersion?: number;
  /** Given the tree as it is when the change has its turn. */
  plan: (tree: Tree) => EntryChange[];
  /** For a plan that may change SKILL.md. */
  heading?: Heading;
  staging?: Staging;
}

/** Makes one revision, unless the plan changes nothing. Answers the skill as that leaves it. */
export async function revise(context: OperationContext, open: OpenSkill, revision: Revision): Promise<OpenSkill> {
  const { expectedVersion, plan, heading, staging, ...note } = revision;
  const { trees } = context.core.skills;
  const { id } = open.skill;
  const { skill, tree } = await context.change(topicsOf([id]), async (guarded) => {
    const { rows } = guarded;
    const current = await recheckSkill(guarded, open, "edit", expectedVersion);
    const before = await trees.at(rows, id, current.version);
    const changes = plan(before);
    if (changes.length === 0) return { skill: current, tree: before };
    const after = before.with(changes);
    const data = { ...heading, ...countsOf(after), version: current.version + 1, updatedAt: new Date() };
    const row = revisionRow(guarded.author, { ...current, ...data }, note, changes, after);
    const historyBytes = historyBytesWith(current, row, staging);
    if (staging) await Staging.commit(rows, [staging]);
    const revised = skillOf(await rows.skill.update({ where: { id }, data: { ...data, historyBytes } }));
    await rows.skillRevision.createMany({ data: row });
    return { skill: revised, tree: after };
  });
  trees.remember(id, skill.version, tree);
  return { ...open, skill, tree, version: skill.version };
}

export interface FileWrite {
  path: string;
  bytes: Uint8Array;
  /** Unless given, as it was. */
  executable?: boolean;
  expectedVersion?: number;
  /** The digest of the content that this replaces; null if the file must be new. */
  expectedDigest?: string | null;
}

export async function writeFile(context: OperationContext, open: OpenSkill, write: FileWrite): Promise<OpenSkill> {
  const { bytes, executable, expectedVersion, expectedDigest } = write;
  const path = parsePath(write.path);
  requireVersion(open.skill, expectedVersion);
  const heading = path === SKILL_FILE ? headingOf(bytes) : undefined;
  const staging = new Staging(context, open.skill.id, open.tree);
  try {
    const content = await staging.add(path, bytes);
    const plan = (tree: Tree) => {
      const changes = putFile(tree, path, content, executable);
      if (expectedDigest !== undefined) requireDigest(tree, path, expectedDigest);
      return changes;
    };
    return await revise(context, open, { action: "write", path, expectedVersion, heading, staging, plan });
  } finally {
    await staging.close();
  }
}

function requireDigest(tree: Tree, path: string, expected: string | null): void {
  const entry = tree.get(placeOf(path).key);
  const digest = entry && isFile(entry) ? entry.content.digest : null;
  if (digest === expected) return;
  const what = digest === null ? "was moved or deleted" : expected === null ? "already exists" : "has changed";
  throw new ToolgateError("CONFLICT", `\`${path}\` ${what}. Read it again, and repeat your change on top of that.`, {
    reason: "stale_file",
    path,
    current_sha256: digest,
  });
}

/** A file, or with no bytes a folder. Parent folders need not be given. */
export interface NewEntry {
  path: string;
  bytes?: Uint8Array;
  executable?: boolean;
}

/** Taken one at a time, so that a large skill need not be in memory whole. */
export type NewEntries = Iterable<NewEntry> | AsyncIterable<NewEntry>;

async function stageAll(staging: Staging, given: NewEntries): Promise<{ entries: Entry[]; heading: Heading }> {
  const entries = new Map<string, Entry>();
  const counts = { files: 0, bytes: 0 };
  let heading: Heading | undefined;
  for await (const { bytes, executable, ...named } of given) {
    const path = parsePath(named.path);
    if (bytes && path === SKILL_FILE) heading = headingOf(bytes);
    const changes = bytes
      ? putFile(entries, path, await staging.add(path, bytes), executable)
      : makeFolder(entries, path);
    for (const { before, after } of changes) {
      if (before) throw new ToolgateError("INVALID_ARGUMENTS", `\`${path}\` is given twice. Remove one.`, { path });
      if (after) entries.set(after.key, after);
      if (after && isFile(after)) [counts.files, counts.bytes] = [counts.files + 1, counts.bytes + after.content.size];
    }
    requireWithinLimits({ ...counts, folders: entries.size - counts.files });
    await yieldToCalls();
  }
  if (!heading) throw new ToolgateError("INVALID_ARGUMENTS", `A skill needs a ${SKILL_FILE} at its top. Add one.`);
  return { entries: [...entries.values()], heading };
}

const skillsPerStatement = 50;

/** Makes all of the skills, or none. */
export async function createSkills(
  context: OperationContext,
  skills: Iterable<NewEntries>,
  { action, visibility = "private" }: { action: "create" | "import"; visibility?: "private" | "internal" | "public" },
): Promise<OpenSkill[]> {
  const reader = await readerOf(context);
  const stagings: Staging[] = [];
  const drafts: { staging: Staging; heading: Heading; changes: EntryChange[]; tree: Tree }[] = [];
  try {
    for (const given of skills) {
      await Staging.lighten(stagings);
      const staging = new Staging(context, newId());
      stagings.push(staging);
      const { entries, heading } = await stageAll(staging, given);
      const changes = entries.map((after) => ({ after }));
      drafts.push({ staging, heading, changes, tree: new Tree().with(changes) });
    }
    const created = await context.change(topicsOf(stagings.map(({ skillId }) => skillId)), async (guarded) => {
      const { rows, record, author } = guarded;
      if (visibility !== "private") await requireMayPublish(guarded);
      await Staging.commit(rows, stagings);
      const createdAt = new Date();
      const made: OpenSkill[] = [];
      while (drafts.length > 0) {
        const batch = drafts.splice(0, skillsPerStatement).map(({ staging, heading, changes, tree }) => {
          const row = {
            ...{ id: staging.skillId, organizationId: author.organization.id, ownerId: author.member.id, ...heading },
            ...{
              ...countsOf(tree),
              visibility,
              grants: "{}",
              version: 1,
              historyBytes: countsOf(tree).byteCount,
              useCount: 0,
              createdAt,
              updatedAt: createdAt,
            },
          };
          const skill = skillOf(row);
          if (visibility !== "private") record(sharingChange(undefined, skill));
          made.push({ skill, tree, reader, access: "manage", version: 1, rows: context.rows });
          return { row, revision: revisionRow(author, skill, { action }, changes, tree) };
        });
        await rows.skill.createMany({ data: batch.map(({ row }) => row) });
        await rows.skillRevision.createMany({ data: batch.map(({ revision }) => revision) });
        await yieldToCalls();
      }
      return made;
    });
    for (const { skill, tree } of created) context.core.skills.trees.remember(skill.id, 1, tree);
    return created;
  } finally {
    for (const staging of stagings) await staging.close();
  }
}

/** Replaces all of a skill's files, as one revision. */
export async function replaceFiles(
  context: OperationContext,
  open: OpenSkill,
  given: NewEntries,
  expectedVersion?: number,
): Promise<OpenSkill> {
  requireVersion(open.skill, expectedVersion);
  const staging = new Staging(context, open.skill.id, open.tree);
  try {
    const { entries, heading } = await stageAll(staging, given);
    const plan = (tree: Tree) => tree.changesTo(entries);
    return await revise(context, open, { action: "import", expectedVersion, heading, staging, plan });
  } finally {
    await staging.close();
  }
}

export const readSkillBytes = (open: OpenSkill) => readContent(open, requireFile(open.tree, SKILL_FILE).content);

/** Makes the version at which `past` was opened the latest. */
export async function restore(
  context: OperationContext,
  past: OpenSkill,
  expectedVersion?: number,
): Promise<OpenSkill> {
  return revise(context, past, {
    ...{ action: "restore", restoredVersion: past.version, expectedVersion },
    heading: headingOf(await readSkillBytes(past)),
    plan: (tree) => tree.changesTo(past.tree.entries),
  });
}
