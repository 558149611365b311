import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { readContent } from "./contents";
import { makeFolder, move, putFile, remove, requireFile, requireFolder } from "./edits";
import { expectedDigestField, expectedDigestOf, expectedVersionField, pastVersionField, pathField } from "./fields";
import { readsSkills, skillIdField, skillTool, textField, writesSkills } from "./fields";
import { parsePath, SKILL_FILE } from "./format/paths";
import { skillLimits } from "./limits";
import { openSkill, type OpenSkill } from "./open-skill";
import { revise, writeFile, type RevisionNote } from "./store";
import { isFile, type Content, type EntryChange, type Tree } from "./tree";
import { describeFile, describeSavedFile, describeVersion, fileView, savedFileView, versionView } from "./views";

const changesPath = z.strictObject({ skill_id: skillIdField, path: pathField, expected_version: expectedVersionField });
const pathView = versionView.extend({ path: z.string() });

async function edit(
  context: OperationContext,
  input: { skill_id: string; expected_version?: number },
  note: RevisionNote,
  plan: (tree: Tree) => EntryChange[],
): Promise<OpenSkill> {
  const open = await openSkill(context, input.skill_id, "edit");
  return revise(context, open, { ...note, plan, expectedVersion: input.expected_version });
}

export const listSkillFiles = defineOperation({
  name: "list_skill_files",
  description: "List the files bundled with a skill, and its empty folders. For its instructions, use get_skill.",
  route: "GET /skills/{skill_id}/files",
  input: z.strictObject({ skill_id: skillIdField, ...pageFields(100, 5000), version: pastVersionField }),
  output: versionView.extend({
    files: z.array(fileView),
    empty_folders: z.array(z.string()).describe("Paged by the same limit and offset."),
    total_empty_folders: z.int(),
    ...pageSummary,
  }),
  ...readsSkills,
  ...skillTool,
  annotations: reads,
  async run(context, input) {
    const open = await openSkill(context, input.skill_id, "read", input.version);
    const { emptyFolders, files: allFiles } = open.tree;
    const files = allFiles.toSpliced(allFiles.indexOf(requireFile(open.tree, SKILL_FILE)), 1);
    return {
      ...describeVersion(open),
      files: pageOf(files, input).map(describeFile),
      empty_folders: pageOf(emptyFolders, input).map(({ path }) => path),
      total_empty_folders: emptyFolders.length,
      ...summarizePage(Math.max(files.length, emptyFolders.length), input),
      total: files.length,
    };
  },
});

export const listSkillFolder = defineOperation({
  name: "list_skill_folder",
  description: "List what lies directly in one folder of a skill: its folders, then its files.",
  route: "GET /skills/{skill_id}/folder",
  input: z.strictObject({
    skill_id: skillIdField,
    path: z.string().trim().default("").describe("Empty for the skill's own folder."),
    ...pageFields(100, 5000),
    version: pastVersionField,
  }),
  output: versionView.extend({
    entries: z.array(
      z.discriminatedUnion("type", [
        z.object({ type: z.literal("folder"), path: z.string() }),
        fileView.extend({ type: z.literal("file"), sha256: z.string() }),
      ]),
    ),
    ...pageSummary,
  }),
  ...readsSkills,
  annotations: reads,
  async run(context, input) {
    const open = await openSkill(context, input.skill_id, "read", input.version);
    const children = open.tree.childrenOf(input.path ? requireFolder(open.tree, parsePath(input.path)) : undefined);
    const entries = pageOf(children, input).map((entry) =>
      isFile(entry)
        ? { type: entry.type, ...describeFile(entry), sha256: entry.content.digest }
        : { type: entry.type, path: entry.path },
    );
    return { ...describeVersion(open), entries, ...summarizePage(children.length, input) };
  },
});

const continuesCharacter = (byte = 0) => (byte & 0xc0) === 0x80;

/** Ends between two characters. */
async function readText(open: OpenSkill, content: Content, offset: number, maxBytes: number): Promise<Buffer> {
  if (offset > content.size) throw invalidArgument("offset", `is past the file's ${content.size} bytes`);
  const bytes = await readContent(open, content, offset, Math.min(content.size, offset + maxBytes + 1));
  if (continuesCharacter(bytes[0])) throw invalidArgument("offset", "is inside a character. Use a `next_offset`");
  let end = maxBytes;
  while (continuesCharacter(bytes[end])) end--;
  return bytes.subarray(0, end);
}

export const readSkillFile = defineOperation({
  name: "read_skill_file",
  description: "Read a text file of a skill. A binary file is described instead. To find a passage, use grep_skill.",
  route: "GET /skills/{skill_id}/file",
  input: z.strictObject({
    skill_id: skillIdField,
    path: pathField,
    offset: z.int32().min(0).default(0).describe("In bytes: the `next_offset` of the part before."),
    max_bytes: z.int().min(4).max(skillLimits.maxReadBytes).default(skillLimits.defaultReadBytes),
    version: pastVersionField,
  }),
  output: savedFileView.extend({
    content: z.string().nullable().describe("Null for a binary file."),
    description: z.string().optional().describe("Of a binary file."),
    has_more: z.boolean(),
    next_offset: z.int().optional(),
  }),
  ...readsSkills,
  ...skillTool,
  annotations: reads,
  async run(context, { skill_id, offset, max_bytes, version, ...input }) {
    const open = await openSkill(context, skill_id, "read", version);
    const { path, content } = requireFile(open.tree, parsePath(input.path));
    const file = describeSavedFile(open, path);
    if (!content.isText) {
      const description = `A binary file of ${content.size} bytes. View it in the dashboard, or download the skill.`;
      return { ...file, content: null, description, has_more: false };
    }
    const bytes = await readText(open, content, offset, max_bytes);
    const end = offset + bytes.length;
    const rest = end < content.size ? { has_more: true, next_offset: end } : { has_more: false };
    return { ...file, ...rest, content: bytes.toString() };
  },
});

export const writeSkillFile = defineOperation({
  name: "write_skill_file",
  description: "Create or overwrite a UTF-8 text file of a skill. Missing folders are created.",
  route: "PUT /skills/{skill_id}/file",
  input: changesPath.extend({
    content: textField.describe("The whole text."),
    executable: z.boolean().optional(),
    expected_sha256: expectedDigestField,
  }),
  output: savedFileView,
  ...writesSkills,
  ...skillTool,
  annotations: overwrites,
  async run(context, { skill_id, content, executable, ...input }) {
    const open = await openSkill(context, skill_id, "edit");
    const path = parsePath(input.path);
    const saved = await writeFile(context, open, {
      ...{ path, bytes: Buffer.from(content), executable },
      ...{ expectedVersion: input.expected_version, expectedDigest: expectedDigestOf(input.expected_sha256) },
    });
    return describeSavedFile(saved, path);
  },
});

export const setSkillFileExecutable = defineOperation({
  name: "set_skill_file_executable",
  description: "Set whether a file of a skill is executable once it is downloaded.",
  route: "PATCH /skills/{skill_id}/file",
  input: changesPath.extend({ executable: z.boolean() }),
  output: savedFileView,
  ...writesSkills,
  annotations: overwrites,
  async run(context, input) {
    const path = parsePath(input.path);
    const saved = await edit(context, input, { action: "write", path }, (tree) =>
      putFile(tree, path, requireFile(tree, path).content, input.executable),
    );
    return describeSavedFile(saved, path);
  },
});

export const deleteSkillFile = defineOperation({
  name: "delete_skill_file",
  description: "Delete one file of a skill. For a folder, use delete_skill_folder.",
  route: "DELETE /skills/{skill_id}/file",
  input: changesPath,
  output: pathView,
  ...writesSkills,
  ...skillTool,
  annotations: overwrites,
  async run(context, input) {
    const path = parsePath(input.path);
    const saved = await edit(context, input, { action: "delete", path }, (tree) =>
      remove(tree, requireFile(tree, path)),
    );
    return { ...describeVersion(saved), path };
  },
});

export const createSkillFolder = defineOperation({
  name: "create_skill_folder",
  description: "Create an empty folder in a skill. write_skill_file creates the folders that it needs.",
  route: "POST /skills/{skill_id}/folder",
  input: changesPath,
  output: pathView,
  ...writesSkills,
  ...skillTool,
  annotations: { ...adds, idempotentHint: true },
  async run(context, input) {
    const path = parsePath(input.path);
    const saved = await edit(context, input, { action: "create_folder", path }, (tree) => makeFolder(tree, path));
    return { ...describeVersion(saved), path };
  },
});

export const deleteSkillFolder = defineOperation({
  name: "delete_skill_folder",
  description: "Delete a folder of a skill, with everything in it.",
  route: "DELETE /skills/{skill_id}/folder",
  input: changesPath,
  output: pathView,
  ...writesSkills,
  ...skillTool,
  annotations: overwrites,
  async run(context, input) {
    const path = parsePath(input.path);
    const saved = await edit(context, input, { action: "delete", path }, (tree) =>
      remove(tree, requireFolder(tree, path)),
    );
    return { ...describeVersion(saved), path };
  },
});

export const renameSkillPath = defineOperation({
  name: "rename_skill_path",
  description: "Rename or move a file or a folder of a skill. Nothing is overwritten.",
  route: "POST /skills/{skill_id}/rename",
  input: z.strictObject({
    skill_id: skillIdField,
    from_path: pathField,
    to_path: z.string().describe("The new path, which must not exist yet."),
    expected_version: expectedVersionField,
  }),
  output: versionView.extend({ from_path: z.string(), to_path: z.string() }),
  ...writesSkills,
  ...skillTool,
  annotations: { ...overwrites, idempotentHint: false },
  async run(context, input) {
    const [path, toPath] = [parsePath(input.from_path), parsePath(input.to_path)];
    const saved = await edit(context, input, { action: "move", path, toPath }, (tree) => move(tree, path, toPath));
    return { ...describeVersion(saved), from_path: path, to_path: toPath };
  },
});
