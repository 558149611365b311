import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Guarded } from "../access/escalation-guard";
import { nameSubjects, subjectName } from "../access/subjects";
import { memberNotFound, notRemoved } from "../identity/load-callers";
import { idField, lineField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import {
  accessLevels,
  decideSkillAccess,
  isPublished,
  readerOf,
  requireOwnOrganization,
  visibilities,
  type Skill,
} from "./access";
import { organizationIdField, readsSkills, skillIdField, writesSkills } from "./fields";
import { skillLimits } from "./limits";
import { recheckSkill, requireSkill } from "./open-skill";
import { mayPublish, requireMayPublish, saveSharing } from "./sharing";
import { topicsOf } from "./shelves";
import { nameOfMember } from "./views";

const grantedAccess = z.enum(["read", "edit"]);
const namesSkill = z.strictObject({ skill_id: skillIdField });

const sharingView = z.object({
  skill_id: z.string(),
  name: z.string(),
  visibility: z.enum(visibilities),
  owner: z.object({ user_id: z.string(), name: z.string() }),
  grants: z.array(subjectName.extend({ access: grantedAccess })),
  access: z.enum(accessLevels).nullable().describe("Yours, as it is now."),
  can_publish: z.boolean().describe("Whether you may make it `internal` or `public`."),
});

async function describeSharing(context: OperationContext, skill: Skill): Promise<z.output<typeof sharingView>> {
  const { rows, caller } = context;
  const names = await nameSubjects(rows, caller, [...skill.grants.keys()]);
  return {
    ...{ skill_id: skill.id, name: skill.name, visibility: skill.visibility },
    owner: { user_id: skill.ownerId, name: await nameOfMember(context, skill.ownerId) },
    grants: [...skill.grants].flatMap(([id, access]) => {
      const named = names.get(id);
      return named ? { ...named, access } : [];
    }),
    access: decideSkillAccess(await readerOf(context), skill) ?? null,
    can_publish: await mayPublish(rows, caller),
  };
}

async function changeSharing(
  context: OperationContext,
  id: string,
  plan: (guarded: Guarded, skill: Skill) => Promise<Partial<Skill>>,
) {
  const found = await requireSkill(context, id, "manage");
  const saved = await context.change(topicsOf([id]), async (guarded) => {
    const skill = await recheckSkill(guarded, found, "manage");
    // One that was left with an ended membership moves to the present one.
    const ownerId = found.reader.ownerIds.includes(skill.ownerId) ? guarded.author.member.id : skill.ownerId;
    return saveSharing(guarded, skill, { ownerId, ...(await plan(guarded, { ...skill, ownerId })) });
  });
  return describeSharing(context, saved);
}

async function requireSubjects(rows: ScopedTransaction, ids: string[]): Promise<void> {
  const members = await rows.member.findMany({ where: { id: { in: ids }, ...notRemoved }, select: { id: true } });
  const groups = await rows.group.findMany({ where: { id: { in: ids } }, select: { id: true } });
  const missing = ids.find((id) => ![...members, ...groups].some((found) => found.id === id));
  if (!missing) return;
  throw new ToolgateError("NOT_FOUND", `No member or group has the id \`${missing}\`. Call list_share_targets.`);
}

export const getSkillSharing = defineOperation({
  name: "get_skill_sharing",
  description: "Read whom a skill is shared with. For those who can share it.",
  route: "GET /skills/{skill_id}/sharing",
  input: namesSkill,
  output: sharingView,
  ...readsSkills,
  annotations: reads,
  run: async (context, { skill_id }) =>
    describeSharing(context, (await requireSkill(context, skill_id, "manage")).skill),
});

export const shareSkill = defineOperation({
  name: "share_skill",
  description:
    "Share a skill, under the same id. With no other input, the whole organization can read it. " +
    "Members and groups that `grants` doesn't name keep what they have.",
  route: "POST /skills/{skill_id}/share",
  input: namesSkill.extend({
    visibility: z
      .enum(["shared", "internal", "public"])
      .optional()
      .describe("Who reads it: only those with a grant, the organization, or everyone on this instance."),
    grants: z
      .array(z.strictObject({ subject_id: idField, access: z.enum([...grantedAccess.options, "none"]) }))
      .max(skillLimits.grants * 2)
      .optional()
      .describe("For members and groups, from list_share_targets."),
    owner_id: idField.optional().describe("Hands the skill over. Its owner until now may still edit it."),
    org_id: organizationIdField,
  }),
  output: sharingView,
  ...writesSkills,
  annotations: overwrites,
  async run(context, { skill_id, grants: edits, owner_id: ownerId, org_id, ...input }) {
    requireOwnOrganization(context.caller, org_id);
    return changeSharing(context, skill_id, async (guarded, skill) => {
      const { rows } = guarded;
      const visibility = input.visibility ?? (edits || ownerId ? skill.visibility : "internal");
      const isWider = visibilities.indexOf(visibility) > visibilities.indexOf(skill.visibility);
      if (isWider && isPublished(visibility)) await requireMayPublish(guarded);

      const grants = new Map(skill.grants);
      if (ownerId) {
        if ((await rows.member.count({ where: { id: ownerId, ...notRemoved } })) === 0) throw memberNotFound(ownerId);
        grants.set(skill.ownerId, "edit");
      }
      for (const { subject_id, access } of edits ?? []) {
        if (access === "none") grants.delete(subject_id);
        else grants.set(subject_id, access);
      }
      if (grants.size > skillLimits.grants)
        throw invalidArgument("grants", `would leave over ${skillLimits.grants} members and groups. Use a group`);
      await requireSubjects(rows, [...grants.keys()]);
      return { visibility, grants, ...(ownerId && { ownerId }) };
    });
  },
});

export const unshareSkill = defineOperation({
  name: "unshare_skill",
  description: "Make a skill private to its owner again, under the same id.",
  route: "POST /skills/{skill_id}/unshare",
  input: namesSkill,
  output: sharingView,
  ...writesSkills,
  annotations: overwrites,
  run: (context, { skill_id }) =>
    changeSharing(context, skill_id, () => Promise.resolve({ visibility: "private", grants: new Map() })),
});

const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const listShareTargets = defineOperation({
  name: "list_share_targets",
  description: "Find the groups and members that a skill can be shared with. It tells their names, and no more.",
  route: "GET /skills/share-targets",
  input: z.strictObject({
    query: lineField(200).default("").describe("Part of a name, or a whole mail address."),
    ...pageFields(20, 100),
  }),
  output: z.object({ targets: z.array(subjectName), ...pageSummary }),
  ...writesSkills,
  annotations: reads,
  async run({ core, caller }, input) {
    // In memory, since the two databases fold letter case differently.
    const targets = await core.tenants.cached(caller.organization.id, "access", "share targets", loadTargets);
    const query = folded(input.query);
    const found = targets.filter(({ key, email }) => key.includes(query) || email === query);
    return { targets: pageOf(found, input).map(({ target }) => target), ...summarizePage(found.length, input) };
  },
});

async function loadTargets(rows: ScopedTransaction) {
  const groups = await rows.group.findMany({ select: { id: true, name: true } });
  const members = await rows.member.findMany({ where: notRemoved, select: { id: true, name: true, email: true } });
  const listed = (subject_type: "group" | "member", found: { id: string; name: string; email?: string | null }[]) =>
    found
      .map(({ id, name, email }) => ({
        ...{ key: folded(name), email },
        target: { subject_id: id, subject_type, subject_name: name },
      }))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
  return [...listed("group", groups), ...listed("member", members)];
}

const skillSettings = z.object({
  limit_publishing: z.boolean().describe("Only those with skills:Manage may make a skill `internal` or `public`."),
});

export const getSkillSettings = defineOperation({
  name: "get_skill_settings",
  description: "Read whether the organization limits the publishing of skills.",
  route: "GET /organization/skill-settings",
  input: z.strictObject({}),
  output: skillSettings,
  scope: "skills:read",
  action: null,
  annotations: reads,
  async run({ rows, caller }) {
    const { limitsPublishing } = await rows.organization.findUniqueOrThrow({ where: { id: caller.organization.id } });
    return { limit_publishing: limitsPublishing };
  },
});

export const setSkillSettings = defineOperation({
  name: "set_skill_settings",
  description: "Limit the publishing of skills to admins, or let every member publish. What is published stays so.",
  route: "PUT /organization/skill-settings",
  input: skillSettings.strict(),
  output: skillSettings,
  scope: "admin",
  action: "skills:Manage",
  annotations: overwrites,
  async run(context, after) {
    const { id } = context.caller.organization;
    await context.change([], async ({ rows, record }) => {
      const { limitsPublishing } = await rows.organization.findUniqueOrThrow({ where: { id } });
      if (limitsPublishing === after.limit_publishing) return;
      await rows.organization.update({ where: { id }, data: { limitsPublishing: after.limit_publishing } });
      record({ type: "organization", subjectId: id, before: { limit_publishing: limitsPublishing }, after });
    });
    return after;
  },
});
