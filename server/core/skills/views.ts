import { z } from "zod";
import type { OperationContext } from "../operations/operation";
import { accessLevels, decideSkillAccess, visibilities, type Reader, type Skill } from "./access";
import { readFiles } from "./contents";
import { requireFile } from "./edits";
import { SKILL_FILE } from "./format/paths";
import { readSkillFile } from "./format/skill-file";
import { skillLimits } from "./limits";
import type { OpenSkill } from "./open-skill";
import type { FileEntry, Tree } from "./tree";

export const skillCard = z.object({
  skill_id: z.string(),
  name: z.string(),
  summary: z.string(),
  visibility: z.enum(visibilities),
  org_name: z.string(),
  owner: z.object({ user_id: z.string(), name: z.string() }).nullable().describe("Null for another organization's."),
  access: z.enum(accessLevels).describe("Yours. To manage is also to share and delete."),
  version: z.int(),
  file_count: z.int().describe("With SKILL.md."),
  total_bytes: z.int(),
  use_count: z.int().describe("How often agents have loaded it."),
  created_at: z.string(),
  updated_at: z.string(),
});

/** Looked up once, until a member or the organization changes. */
export function nameOfMember({ core, caller }: OperationContext, id: string): Promise<string> {
  return core.tenants.cached(caller.organization.id, "access", `name ${id}`, async (rows) => {
    return (await rows.member.findUniqueOrThrow({ where: { id }, select: { name: true } })).name;
  });
}

export function nameOfOrganization({ core }: OperationContext, id: string): Promise<string> {
  return core.tenants.cached(id, "access", `name ${id}`, async (rows) => {
    return (await rows.organization.findUniqueOrThrow({ where: { id }, select: { name: true } })).name;
  });
}

export async function describeCard(
  context: OperationContext,
  reader: Reader,
  skill: Skill,
): Promise<z.output<typeof skillCard>> {
  const isHome = skill.organizationId === reader.organizationId;
  return {
    skill_id: skill.id,
    name: skill.name,
    summary: skill.summary,
    visibility: skill.visibility,
    org_name: isHome ? context.caller.organization.name : await nameOfOrganization(context, skill.organizationId),
    owner: isHome ? { user_id: skill.ownerId, name: await nameOfMember(context, skill.ownerId) } : null,
    access: decideSkillAccess(reader, skill) ?? "read",
    version: skill.version,
    file_count: skill.fileCount,
    total_bytes: skill.byteCount,
    use_count: context.core.skills.uses.of(skill),
    created_at: skill.createdAt.toISOString(),
    updated_at: skill.updatedAt.toISOString(),
  };
}

export const skillView = skillCard.extend({
  instructions: z.string(),
  download_url: z.string().describe("The whole skill as a zip. Send your key with the request."),
  files: z.array(z.object({ path: z.string(), content: z.string() })).optional(),
  files_left_out: z.int().optional(),
  note: z.string().optional(),
});

function filesToBundle({ files }: Tree): FileEntry[] {
  const chosen: FileEntry[] = [];
  let room: number = skillLimits.bundledBytes;
  for (const file of files) {
    if (file.path === SKILL_FILE || !file.content.isText || file.content.size > room) continue;
    room -= file.content.size;
    if (chosen.push(file) === skillLimits.bundledFiles) break;
  }
  return chosen;
}

/** A skill as `get_skill` gives it. */
export async function describeSkill(
  context: OperationContext,
  open: OpenSkill,
  withFiles = false,
): Promise<z.output<typeof skillView>> {
  const { skill, tree, reader } = open;
  const files: { path: string; content: string }[] = [];
  let instructions = "";
  const wanted = [requireFile(tree, SKILL_FILE), ...(withFiles ? filesToBundle(tree) : [])];
  for await (const [{ path }, bytes] of readFiles(open, wanted)) {
    if (path === SKILL_FILE) ({ instructions } = readSkillFile(bytes));
    else files.push({ path, content: bytes.toString() });
  }
  const leftOut = tree.files.length - wanted.length;
  const note = `\`files\` leaves out ${leftOut} that are binary or did not fit. Use list_skill_files and read_skill_file.`;
  return {
    ...(await describeCard(context, reader, skill)),
    instructions,
    download_url: `${context.core.publicUrl}/api/v1/skills/${skill.id}/download`,
    ...(withFiles && { files, files_left_out: leftOut, ...(leftOut > 0 && { note }) }),
  };
}

export const fileView = z.object({ path: z.string(), size: z.int(), is_binary: z.boolean(), executable: z.boolean() });

export const describeFile = ({ path, content, executable }: FileEntry): z.output<typeof fileView> => ({
  path,
  size: content.size,
  is_binary: !content.isText,
  executable,
});

/** The skill, and the version that a write left it at. */
export const versionView = z.object({ skill_id: z.string(), version: z.int() });

export const describeVersion = ({ skill, version }: OpenSkill) => ({ skill_id: skill.id, version });

export const savedFileView = fileView.extend({ ...versionView.shape, sha256: z.string() });

export function describeSavedFile(open: OpenSkill, path: string): z.output<typeof savedFileView> {
  const file = requireFile(open.tree, path);
  return { ...describeVersion(open), ...describeFile(file), sha256: file.content.digest };
}
