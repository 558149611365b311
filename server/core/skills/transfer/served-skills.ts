import { unescape } from "node:querystring";
import { setImmediate as yieldToCalls } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import mime from "mime";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { shorten } from "@/server/platform/text";
import { defineOperation, type OperationContext, reads } from "../../operations/operation";
import type { Skill } from "../access";
import { type ContentSource, readContent } from "../contents";
import { requireFile, requireFolder } from "../edits";
import { readsSkills, skillIdField, skillTool } from "../fields";
import { findSkills } from "../find-skills";
import { skillLimits } from "../limits";
import { parsePath, SKILL_FILE } from "../format/paths";
import { readSkillFile } from "../format/skill-file";
import { slugOf } from "../format/slug";
import { checkFormat, fitsHosts, hostLimits } from "../hints/format-rules";
import { type OpenSkill, openSkill } from "../open-skill";
import { type Content, type Entry, isFile, type Tree } from "../tree";

// The operations behind MCP's skills extension. They are in no list, as they have no other interface. Each is checked,
// logged and billed as the tool whose name it has.

const [SKILLS_IN_PAGE, FILES_IN_PAGE] = [200, 5000];

const served = { ...readsSkills, ...skillTool, annotations: reads };
const byUri = z.strictObject({ uri: z.string().max(4096) });

const entryOutput = z.object({
  uri: z.string(),
  frontmatter: z.record(z.string(), z.unknown()),
  resources: z.array(z.object({ uri: z.string(), digest: z.string(), size: z.int() })),
});

/** The id keeps skills of one name apart. The name must be the folder's. */
const rootOf = ({ id, name }: Skill) => `skill://${id}/${slugOf(name)}`;
const uriOf = (root: string, path: string) => `${root}/${path.split("/").map(encodeURIComponent).join("/")}`;

function mediaTypeOf(entry: Entry): string {
  if (!isFile(entry)) return "inode/directory";
  const type = mime.getType(entry.path);
  // By its name alone, a TypeScript file is a video.
  if (entry.content.isText) return type && !type.startsWith("video/") ? type : "text/plain";
  return type ?? "application/octet-stream";
}

const notServed = (uri: string, reason: string) =>
  new ToolgateError("NOT_FOUND", `No skill is served at ${shorten(uri, 256)}. ${reason}`);

/** `path` is empty for the skill's own folder. */
async function openAt(context: OperationContext, uri: string) {
  const [, id, slug, encoded = ""] = /^skill:\/\/([^/]+)\/([^/]+)\/?(.*)$/.exec(uri) ?? [];
  const skillId = skillIdField.safeParse(id).data;
  if (!skillId) throw notServed(uri, "Take a URI from skills/list.");
  const open = await openSkill(context, skillId, "read");
  const root = rootOf(open.skill);
  if (slug !== slugOf(open.skill.name)) throw notServed(uri, `That skill is at ${uriOf(root, SKILL_FILE)}.`);
  if (!fitsHosts(open.skill)) throw notServed(uri, `It has over ${hostLimits}. Load it with the tool get_skill.`);
  return { open, root, path: encoded && parsePath(unescape(encoded)) };
}

/** By the digest of SKILL.md. False for one that breaks the format. */
const frontMatters = new LRUCache<string, Record<string, unknown> | false>({
  maxSize: 32 * megabyte,
  sizeCalculation: (fields) => JSON.stringify(fields).length + 200,
});

async function frontMatterOf(source: ContentSource, content: Content) {
  let fields = frontMatters.get(content.digest);
  if (fields === undefined) {
    const end = Math.min(content.size, skillLimits.frontMatterCharacters * 4);
    // By way of text, since the cut may fall inside a character.
    const start = Buffer.from((await readContent(source, content, 0, end)).toString());
    const isValid = content.isText && checkFormat(start).every(({ severity }) => severity !== "error");
    fields = isValid && readSkillFile(start).frontMatter;
    frontMatters.set(content.digest, fields);
  }
  return fields;
}

export const isServed = async (open: OpenSkill) =>
  fitsHosts(open.skill) && (await frontMatterOf(open, requireFile(open.tree, SKILL_FILE).content)) !== false;

/** None for a skill that breaks the format: a client refuses a whole list for one such entry. */
async function entryOf(open: ContentSource & { skill: Skill; tree: Tree }) {
  const frontmatter = await frontMatterOf(open, requireFile(open.tree, SKILL_FILE).content);
  if (!frontmatter) return undefined;
  const root = rootOf(open.skill);
  const resources = open.tree.files.map(({ path, content: { digest, size } }) => ({
    uri: uriOf(root, path),
    digest: `sha256:${digest}`,
    size,
  }));
  return { uri: uriOf(root, SKILL_FILE), frontmatter, resources };
}

export const listServedSkills = defineOperation({
  name: "list_skills",
  description: "skills/list",
  input: z.strictObject({
    cursor: z
      .string()
      .regex(/^\d{1,9}$/, "must be a `nextCursor`")
      .default("0"),
  }),
  output: z.object({ skills: z.array(entryOutput), nextCursor: z.string().optional() }),
  ...served,
  async run(context, { cursor }) {
    let offset = Number(cursor);
    // A host offers these to its model unasked, so another organization's public skills stay out.
    const page = await findSkills(context, { source: "organization", limit: SKILLS_IN_PAGE, offset });
    const { rows, core } = context;
    const skills: z.output<typeof entryOutput>[] = [];
    let fileCount = 0;
    for (const skill of page.skills) {
      if (fileCount >= FILES_IN_PAGE) break;
      offset++;
      if (!fitsHosts(skill)) continue;
      fileCount += skill.fileCount;
      try {
        const entry = await entryOf({ rows, skill, tree: await core.skills.trees.at(rows, skill.id, skill.version) });
        if (entry) skills.push(entry);
      } catch (error) {
        // It was deleted meanwhile.
        if (!(error instanceof ToolgateError && error.code === "NOT_FOUND")) throw error;
      }
      await yieldToCalls();
    }
    return { skills, ...(offset < page.total && { nextCursor: String(offset) }) };
  },
});

export const getServedSkill = defineOperation({
  name: "get_skill",
  description: "skills/get",
  input: byUri,
  output: z.object({ skill: entryOutput }),
  ...served,
  async run(context, { uri }) {
    const { open, root, path } = await openAt(context, uri);
    if (path !== SKILL_FILE) throw notServed(uri, `That skill is at ${uriOf(root, SKILL_FILE)}.`);
    const skill = await entryOf(open);
    if (!skill) throw notServed(uri, "It breaks the Agent Skills format. Load it with the tool get_skill.");
    return { skill };
  },
});

const contentsOutput = z.object({ uri: z.string(), mimeType: z.string() });

export const readServedFile = defineOperation({
  name: "read_skill_file",
  description: "resources/read",
  input: byUri,
  output: z.union([contentsOutput.extend({ text: z.string() }), contentsOutput.extend({ blob: z.string() })]),
  ...served,
  async run(context, { uri }) {
    const { open, path } = await openAt(context, uri);
    const file = requireFile(open.tree, path);
    const bytes = await readContent(open, file.content);
    if (path === SKILL_FILE) context.core.skills.uses.note(open.skill);
    const content = file.content.isText ? { text: bytes.toString() } : { blob: bytes.toString("base64") };
    return { uri, mimeType: mediaTypeOf(file), ...content };
  },
});

export const readServedFolder = defineOperation({
  name: "list_skill_files",
  description: "resources/directory/read",
  input: byUri,
  output: z.object({ resources: z.array(contentsOutput.extend({ name: z.string(), size: z.int().optional() })) }),
  ...served,
  async run(context, { uri }) {
    const { open, root, path } = await openAt(context, uri);
    const resources = open.tree.childrenOf(path ? requireFolder(open.tree, path) : undefined).map((entry) => ({
      uri: uriOf(root, entry.path),
      name: entry.path.slice(entry.path.lastIndexOf("/") + 1),
      mimeType: mediaTypeOf(entry),
      ...(isFile(entry) && { size: entry.content.size }),
    }));
    return { resources };
  },
});
