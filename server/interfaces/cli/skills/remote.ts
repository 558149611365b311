import { isSystemName, parsePath } from "@/server/core/skills/format/paths";
import { slugOf } from "@/server/core/skills/format/slug";
import { listZip } from "@/server/core/skills/transfer/zip-reader";
import { Failure } from "../failure";
import type { Gateway, InputOf, OutputOf } from "../gateway/gateway";
import { patiently } from "../gateway/patiently";
import { note } from "../output/print";
import { fileEntry, folderMark, type Entries } from "./folder";

export type Skill = OutputOf<"list_skills">["skills"][number];

export async function listSkills(gateway: Gateway, filter: InputOf<"list_skills">): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (;;) {
    const page = await patiently(() => gateway.run("list_skills", { ...filter, limit: 100, offset: skills.length }));
    skills.push(...page.skills);
    if (!page.has_more) return skills;
  }
}

/** By its name or its folder's. Another organization's skill needs its id, or anyone could pose as one of yours. */
export async function skillsNamed(gateway: Gateway, name: string): Promise<Skill[]> {
  // A folder's name that ends in a digest has lost the words of the skill's.
  const query = /-[\da-f]{8}$/.test(name) ? "" : name;
  const skills = await listSkills(gateway, { source: "organization", query });
  return skills.filter((skill) => slugOf(skill.name) === slugOf(name));
}

export const getSkill = (gateway: Gateway, skill_id: string): Promise<Skill> =>
  patiently(() => gateway.run("get_skill", { skill_id, include_files: false }));

export function severalSkills(skills: Skill[], advice: string): Failure {
  const list = skills.map(({ skill_id, name, owner }) => `\n  ${skill_id}  ${name}, owned by ${owner?.name}`);
  const details = { skill_ids: skills.map(({ skill_id }) => skill_id) };
  return new Failure("CONFLICT", `Several skills have that name. ${advice}${list.join("")}`, details);
}

export async function findSkill(gateway: Gateway, given: string): Promise<Skill> {
  const idOrName = given.trim();
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(idOrName)) return getSkill(gateway, idOrName);
  const [skill, ...others] = await skillsNamed(gateway, idOrName);
  if (!skill) {
    const message = `Your organization has no skill named ${idOrName} that you may read.`;
    throw new Failure("NOT_FOUND", `${message} \`toolgate skills list\` shows names and ids.`);
  }
  if (others.length > 0) throw severalSkills([skill, ...others], "Give the id of one:");
  return skill;
}

/** Each path is checked again here, since it is about to be written on this machine. */
export async function downloadEntries(gateway: Gateway, { skill_id, version }: Skill): Promise<Entries> {
  const zip = await gateway.readBytes(await patiently(() => gateway.open("download_skill", { skill_id, version })));
  const entries: Entries = new Map();
  for (const item of await listZip(zip)) {
    const inSkill = item.name.slice(item.name.indexOf("/") + 1);
    if (inSkill === "") continue;
    const names = parsePath(inSkill).split("/");
    if (names.some(isSystemName)) {
      note(`Left out, as a system file: ${inSkill}.`);
      continue;
    }
    for (let depth = 1; depth < names.length; depth++)
      entries.set(names.slice(0, depth).join("/"), { mark: folderMark });
    const entry = item.kind === "folder" ? { mark: folderMark } : fileEntry(await item.read(), item.executable);
    entries.set(names.join("/"), entry);
  }
  return entries;
}
