import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { limits } from "@/server/platform/limits";
import { idField, lineField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { adds, defineOperation, overwrites, reads } from "../operations/operation";
import { requireOwnOrganization, visibilities } from "./access";
import { requireFile } from "./edits";
import {
  expectedVersionField,
  organizationIdField,
  readsSkills,
  skillIdField,
  skillTool,
  textField,
  writesSkills,
} from "./fields";
import { findSkills, skillSorts, skillSources } from "./find-skills";
import { SKILL_FILE } from "./format/paths";
import { readSkillFile, writeSkillFile } from "./format/skill-file";
import { skillLimits } from "./limits";
import { openSkill, recheckSkill, requireSkill, type OpenSkill } from "./open-skill";
import { sharingChange } from "./sharing";
import { topicsOf } from "./shelves";
import { createSkills, readSkillBytes, writeFile } from "./store";
import { describeCard, describeSkill, skillCard, skillView } from "./views";

const nameField = lineField(skillLimits.nameCharacters);
const summaryField = textField.trim().max(skillLimits.summaryCharacters);
const isBlank = (text: string) => text.trim() === "";
const instructionsField = textField.refine((text) => !text.includes("\0"), "must not hold a NUL character");

export const listSkills = defineOperation({
  name: "list_skills",
  description:
    "List the skills that you can load, newest first, or with a query, best match first. Load one with get_skill.",
  route: "GET /skills",
  input: z.strictObject({
    query: z.string().trim().max(limits.searchQueryCharacters).default("").describe("Words of a name or a summary."),
    ...pageFields(20, 100),
    visibility: z.enum(visibilities).optional(),
    source: z
      .enum(skillSources)
      .default("all")
      .describe("`organization` is `mine` and `others`. `elsewhere` is other organizations' public skills."),
    owner_id: idField.optional(),
    sort: z.enum(skillSorts).optional(),
  }),
  output: z.object({ skills: z.array(skillCard), ...pageSummary }),
  ...readsSkills,
  ...skillTool,
  annotations: reads,
  async run(context, { owner_id, ...search }) {
    if (search.sort === "most_used") await context.core.skills.uses.save();
    const { skills, total, reader } = await findSkills(context, { ...search, ownerId: owner_id });
    return {
      skills: await Promise.all(skills.map((skill) => describeCard(context, reader, skill))),
      ...summarizePage(total, search),
    };
  },
});

export const getSkill = defineOperation({
  name: "get_skill",
  description:
    "Read a skill's instructions, to follow them yourself: this runs nothing. Its text files come along, up to " +
    `${skillLimits.bundledFiles} files and ${skillLimits.bundledBytes / 1000} KB.`,
  route: "GET /skills/{skill_id}",
  input: z.strictObject({ skill_id: skillIdField, include_files: z.boolean().default(true) }),
  output: skillView,
  ...readsSkills,
  ...skillTool,
  annotations: reads,
  async run(context, { skill_id, include_files }) {
    const open = await openSkill(context, skill_id, "read");
    const view = await describeSkill(context, open, include_files);
    if (context.caller.key) context.core.skills.uses.note(open.skill);
    return view;
  },
});

export const createSkill = defineOperation({
  name: "create_skill",
  description: "Save instructions as a skill, which is private until shared. Add files with write_skill_file.",
  route: "POST /skills",
  input: z.strictObject({
    name: nameField.min(1),
    description: summaryField.min(1).describe("What the skill does and when to use it. Stored as `summary`."),
    body: instructionsField
      .refine((text) => !isBlank(text), "must not be empty")
      .describe("Markdown. Stored as `instructions`."),
    visibility: z.enum(["private", "internal"]).default("private").describe("`internal`: the whole organization."),
    org_id: organizationIdField,
  }),
  output: skillView,
  ...writesSkills,
  ...skillTool,
  annotations: adds,
  async run(context, { name, description, body, visibility, org_id }) {
    requireOwnOrganization(context.caller, org_id);
    const bytes = writeSkillFile(undefined, { name, summary: description, instructions: body });
    const [created] = await createSkills(context, [[{ path: SKILL_FILE, bytes }]], { action: "create", visibility });
    return describeSkill(context, created as OpenSkill);
  },
});

export const updateSkill = defineOperation({
  name: "update_skill",
  description: "Change a skill's name, summary or instructions. An empty one stays as it is.",
  route: "PATCH /skills/{skill_id}",
  input: z.strictObject({
    skill_id: skillIdField,
    name: nameField.default(""),
    summary: summaryField.default(""),
    instructions: instructionsField.default(""),
    expected_version: expectedVersionField,
  }),
  output: skillView,
  ...writesSkills,
  ...skillTool,
  annotations: overwrites,
  async run(context, { skill_id, expected_version: expectedVersion, ...fields }) {
    const given = Object.fromEntries(Object.entries(fields).filter(([, text]) => !isBlank(text)));
    for (;;) {
      const open = await openSkill(context, skill_id, "edit");
      const previous = await readSkillBytes(open);
      const bytes = writeSkillFile(previous, { ...readSkillFile(previous), ...given });
      const expectedDigest = requireFile(open.tree, SKILL_FILE).content.digest;
      try {
        const write = { path: SKILL_FILE, bytes, expectedVersion, expectedDigest };
        return await describeSkill(context, await writeFile(context, open, write));
      } catch (error) {
        // Someone else's edit came between, so this one is made again on top of it.
        if (!(error instanceof ToolgateError && error.details.reason === "stale_file")) throw error;
      }
    }
  },
});

export const deleteSkill = defineOperation({
  name: "delete_skill",
  description: "Delete a skill for good, with its files and its history.",
  route: "DELETE /skills/{skill_id}",
  input: z.strictObject({ skill_id: skillIdField, expected_version: expectedVersionField }),
  output: z.object({ skill_id: z.string(), deleted: z.literal(true) }),
  ...writesSkills,
  ...skillTool,
  annotations: overwrites,
  async run(context, { skill_id: id, expected_version }) {
    const found = await requireSkill(context, id, "manage");
    const leftover = { id: newId(), organizationId: found.skill.organizationId, skillId: id, sweepAt: new Date() };
    await context.change(topicsOf([id]), async (guarded) => {
      guarded.record(sharingChange(await recheckSkill(guarded, found, "manage", expected_version), undefined));
      await guarded.rows.skill.delete({ where: { id } });
      await guarded.rows.skillLeftover.create({ data: leftover });
    });
    await context.core.skills.sweeper.sweep({ id: leftover.id });
    return { skill_id: id, deleted: true as const };
  },
});
