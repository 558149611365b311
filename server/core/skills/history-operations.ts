import { createTwoFilesPatch } from "diff";
import { z } from "zod";
import type { SkillRevision } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { skillNotFound } from "./access";
import { readContent } from "./contents";
import { expectedVersionField, pathField, readsSkills, skillIdField, versionField, writesSkills } from "./fields";
import { parsePath } from "./format/paths";
import { skillLimits } from "./limits";
import { openSkill, requireHistory, requireSkill, type FoundSkill } from "./open-skill";
import { restore, revisionActions } from "./store";
import { isFile, type Entry, type EntryChange } from "./tree";
import { changesIn } from "./trees";
import { describeFile, describeSkill, fileView, nameOfMember, skillView } from "./views";

const revisionView = z.object({
  version: z.int(),
  action: z.enum(revisionActions),
  path: z.string().nullable().describe("What was written, created, deleted or moved."),
  to_path: z.string().nullable(),
  restored_version: z.int().nullable(),
  change_count: z.int().describe("Of files and folders."),
  author: z.object({ user_id: z.string(), name: z.string() }),
  key_id: z.string().nullable().describe("Null for a change made in the dashboard."),
  created_at: z.string(),
});

async function describeRevision(
  context: OperationContext,
  row: Omit<SkillRevision, "changes" | "snapshot">,
): Promise<z.output<typeof revisionView>> {
  return {
    version: row.version,
    action: row.action as (typeof revisionActions)[number],
    path: row.path,
    to_path: row.toPath,
    restored_version: row.restoredVersion,
    change_count: row.changeCount,
    author: { user_id: row.authorId, name: await nameOfMember(context, row.authorId) },
    key_id: row.keyId,
    created_at: row.createdAt.toISOString(),
  };
}

const changeView = z.object({
  kind: z.enum(["added", "changed", "moved", "deleted"]),
  type: z.enum(["file", "folder"]),
  path: z.string(),
  old_path: z.string().optional().describe("Of what moved."),
  before: fileView.nullable().describe("Null for a folder, and where there was no file."),
  after: fileView.nullable(),
});

const fileIn = (entry?: Entry) => (entry && isFile(entry) ? entry : undefined);

function describeChange({ before, after }: EntryChange): z.output<typeof changeView> {
  const { path, type } = (after ?? before) as Entry;
  const [was, is] = [fileIn(before), fileIn(after)];
  const kind = !before ? "added" : !after ? "deleted" : before.path === path ? "changed" : "moved";
  return {
    ...{ kind, type, path, old_path: kind === "moved" ? before?.path : undefined },
    ...{ before: was ? describeFile(was) : null, after: is ? describeFile(is) : null },
  };
}

const namesRevision = z.strictObject({ skill_id: skillIdField, version: versionField });

async function requireRevision(
  context: OperationContext,
  { skill_id: skillId, version }: z.output<typeof namesRevision>,
) {
  const found = await requireSkill(context, skillId, "read");
  requireHistory(found, version);
  const where = { skillId_version: { skillId, version } };
  const revision = await found.rows.skillRevision.findUnique({ where, omit: { snapshot: true } });
  if (!revision) throw skillNotFound(skillId);
  return { found, revision };
}

export const listSkillRevisions = defineOperation({
  name: "list_skill_revisions",
  description: "List a skill's revisions, the latest first. Needs the right to edit it.",
  route: "GET /skills/{skill_id}/revisions",
  input: z.strictObject({ skill_id: skillIdField, ...pageFields(50, 200) }),
  output: z.object({ revisions: z.array(revisionView), ...pageSummary }),
  ...readsSkills,
  annotations: reads,
  async run(context, input) {
    const found = await requireSkill(context, input.skill_id, "read");
    requireHistory(found);
    const { id: skillId, version } = found.skill;
    const revisions = await found.rows.skillRevision.findMany({
      where: { skillId, version: { lte: version - input.offset } },
      orderBy: { version: "desc" },
      take: input.limit,
      omit: { changes: true, snapshot: true },
    });
    return {
      revisions: await Promise.all(revisions.map((row) => describeRevision(context, row))),
      ...summarizePage(version, input),
    };
  },
});

export const getSkillRevision = defineOperation({
  name: "get_skill_revision",
  description: "Read what one revision of a skill changed. For a file's lines, use diff_skill_file.",
  route: "GET /skills/{skill_id}/revision",
  input: namesRevision.extend(pageFields(100, 1000)),
  output: revisionView.extend({ changes: z.array(changeView), ...pageSummary }),
  ...readsSkills,
  annotations: reads,
  async run(context, input) {
    const { revision } = await requireRevision(context, input);
    return {
      ...(await describeRevision(context, revision)),
      changes: pageOf(changesIn(revision), input).map(describeChange),
      ...summarizePage(revision.changeCount, input),
    };
  },
});

async function diffOf(found: FoundSkill, change: EntryChange): Promise<{ diff: string | null; note?: string }> {
  const files = [fileIn(change.before), fileIn(change.after)];
  if (files.some((file) => file?.content.isText === false)) return { diff: null, note: "The file is binary." };
  const tooLarge = { diff: null, note: "The change is too large to compare. Read the file at both versions." };
  if (files.some((file) => file && file.content.size > skillLimits.diffBytes)) return tooLarge;
  const [oldName = "", newName = ""] = files.map((file) => file?.path ?? "/dev/null");
  const [oldText = "", newText = ""] = await Promise.all(
    files.map(async (file) => (file ? (await readContent(found, file.content)).toString() : "")),
  );
  // With a callback, the library gives up the event loop after each step.
  const diff = await new Promise<string | undefined>((callback) => {
    const options = { maxEditLength: skillLimits.diffLines, callback };
    createTwoFilesPatch(oldName, newName, oldText, newText, undefined, undefined, options);
  });
  return diff === undefined ? tooLarge : { diff };
}

export const diffSkillFile = defineOperation({
  name: "diff_skill_file",
  description: "Read the lines that one revision of a skill changed in one file, as a unified diff.",
  route: "GET /skills/{skill_id}/diff",
  input: namesRevision.extend({ path: pathField }),
  output: changeView.extend({
    diff: z.string().nullable(),
    note: z.string().optional().describe("Why there is none."),
  }),
  ...readsSkills,
  billable: true,
  annotations: reads,
  async run(context, input) {
    const { found, revision } = await requireRevision(context, input);
    const path = parsePath(input.path);
    const change = changesIn(revision).find(({ before, after }) => after?.path === path || before?.path === path);
    if (change) return { ...describeChange(change), ...(await diffOf(found, change)) };
    const message = `Version ${input.version} did not change \`${path}\`. Call get_skill_revision for what it did.`;
    throw new ToolgateError("NOT_FOUND", message, { path });
  },
});

export const restoreSkillRevision = defineOperation({
  name: "restore_skill_revision",
  description: "Put a skill's files back as they were at a version. That is a new revision, so it can be undone too.",
  route: "POST /skills/{skill_id}/restore",
  input: namesRevision.extend({ expected_version: expectedVersionField }),
  output: skillView,
  ...writesSkills,
  billable: true,
  annotations: overwrites,
  async run(context, { skill_id, version, expected_version }) {
    const past = await openSkill(context, skill_id, "edit", version);
    return describeSkill(context, await restore(context, past, expected_version));
  },
});
