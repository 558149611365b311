import type { Skill as SkillRow } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { findRefusal } from "../access/actions";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";

export const visibilities = ["private", "shared", "internal", "public"] as const;
export type Visibility = (typeof visibilities)[number];

/** Each includes those before it. To manage is to share, hand over and delete. */
export const accessLevels = ["read", "edit", "manage"] as const;
export type Access = (typeof accessLevels)[number];

/** By the id of a member or a group. */
export type Grants = ReadonlyMap<string, "read" | "edit">;

export interface Skill extends Omit<SkillRow, "visibility" | "grants"> {
  visibility: Visibility;
  grants: Grants;
}

const noGrants: Grants = new Map();

export function skillOf(row: SkillRow): Skill {
  const grants = Object.entries(JSON.parse(row.grants) as Record<string, "read" | "edit">);
  return { ...row, visibility: row.visibility as Visibility, grants: grants.length > 0 ? new Map(grants) : noGrants };
}

export const isPublished = (visibility: Visibility) => visibility === "internal" || visibility === "public";

/** Every fact about a caller that decides their access to a skill. */
export interface Reader {
  organizationId: string;
  /** Their membership, and those that they had here before. */
  ownerIds: string[];
  /** Their membership and their groups. */
  subjectIds: string[];
  isManager: boolean;
}

/** The ended memberships, by their accounts. */
async function loadFormerIds(rows: ScopedTransaction): Promise<Map<string | null, { id: string }[]>> {
  const where = { formerAccountId: { not: null } };
  const former = await rows.member.findMany({ where, select: { id: true, formerAccountId: true } });
  const byAccount = new Map<string | null, { id: string }[]>();
  for (const member of former)
    byAccount.set(member.formerAccountId, [...(byAccount.get(member.formerAccountId) ?? []), member]);
  return byAccount;
}

export async function readerOf({ core, caller }: OperationContext): Promise<Reader> {
  const { organization, member } = caller;
  const former = member.accountId
    ? (await core.tenants.cached(organization.id, "access", "former members", loadFormerIds)).get(member.accountId)
    : undefined;
  return { organizationId: organization.id, ownerIds: [member, ...(former ?? [])].map(idOf), ...standingOf(caller) };
}

const idOf = ({ id }: { id: string }) => id;

export const standingOf = (caller: Caller) => ({
  subjectIds: [caller.member, ...caller.groups].map(idOf),
  isManager: !findRefusal(caller, { scope: "admin", action: "skills:Manage" }),
});

/** Managing skills opens none: it applies to those that its holder can read anyway. */
export function decideSkillAccess(
  reader: Reader,
  skill: Pick<Skill, "organizationId" | "ownerId" | "visibility" | "grants">,
): Access | undefined {
  if (skill.organizationId !== reader.organizationId) return skill.visibility === "public" ? "read" : undefined;
  if (reader.ownerIds.includes(skill.ownerId)) return "manage";
  let access: Access | undefined = isPublished(skill.visibility) ? "read" : undefined;
  if (skill.grants.size > 0)
    for (const id of reader.subjectIds) if (access !== "edit") access = skill.grants.get(id) ?? access;
  return access && reader.isManager ? "manage" : access;
}

export function requireOwnOrganization({ organization }: Caller, id: string | undefined): void {
  if (id === undefined || id === organization.id) return;
  throw new ToolgateError("NOT_FOUND", `You act in no organization with the id \`${id}\`. Leave \`org_id\` out.`);
}

export function skillNotFound(id: string): ToolgateError {
  return new ToolgateError(
    "NOT_FOUND",
    `No skill that you can read has the id \`${id}\`. Call list_skills for the ids.`,
  );
}

/** A skill that the reader can't read is as good as missing. */
export function requireAccess(reader: Reader, id: string, row: SkillRow | null, needed: Access) {
  const skill = row && skillOf(row);
  const access = skill && decideSkillAccess(reader, skill);
  if (!skill || !access) throw skillNotFound(id);
  if (accessLevels.indexOf(access) >= accessLevels.indexOf(needed)) return { skill, access };
  const message =
    skill.organizationId !== reader.organizationId
      ? "That skill belongs to another organization, so you can only read it. Download and import it for a copy."
      : needed === "edit"
        ? "You can read that skill but not edit it. Ask its owner."
        : "Only its owner can share, hand over or delete that skill. Ask them.";
  throw new ToolgateError("PERMISSION_DENIED", message, { reason: "skill_access", access, required_access: needed });
}
