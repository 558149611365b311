import type { Guarded } from "../access/escalation-guard";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { OperationContext } from "../operations/operation";
import { readerOf, requireAccess, standingOf, type Access, type Reader, type Skill } from "./access";
import type { Tree } from "./tree";

export interface FoundSkill {
  skill: Skill;
  access: Access;
  reader: Reader;
  /** Those of the skill's organization, which for a public one may not be the caller's. */
  rows: ScopedClient;
}

export interface OpenSkill extends FoundSkill {
  /** Of `tree`. */
  version: number;
  tree: Tree;
}

export async function requireSkill(context: OperationContext, id: string, needed: Access): Promise<FoundSkill> {
  const { database, tenants } = context.core;
  const reader = await readerOf(context);
  const found = requireAccess(reader, id, await database.client.skill.findUnique({ where: { id } }), needed);
  return { ...found, reader, rows: tenants.rows(found.skill.organizationId) };
}

/** A skill with its files, as they are or as they were at `version`. */
export async function openSkill(
  context: OperationContext,
  id: string,
  needed: Access,
  version?: number,
): Promise<OpenSkill> {
  const found = await requireSkill(context, id, needed);
  const current = found.skill.version;
  version ??= current;
  if (version !== current) requireHistory(found, version);
  return { ...found, version, tree: await context.core.skills.trees.at(found.rows, id, version) };
}

/** What was taken out of a skill before it was shared is not for its readers. */
export function requireHistory({ skill, access }: FoundSkill, version = skill.version): void {
  if (access === "read") {
    const message = "A skill's history is for those who can edit it. Ask its owner.";
    throw new ToolgateError("PERMISSION_DENIED", message, { reason: "skill_access", access, required_access: "edit" });
  }
  if (version > skill.version)
    throw new ToolgateError("NOT_FOUND", `The skill has no version ${version}. Its latest is ${skill.version}.`);
}

/** The skill as it is once a change has its turn, since another may have come between. */
export async function recheckSkill(
  { rows, author }: Guarded,
  { skill: { id }, reader }: FoundSkill,
  needed: Access,
  expectedVersion?: number,
): Promise<Skill> {
  const row = await rows.skill.findUnique({ where: { id } });
  const { skill } = requireAccess({ ...reader, ...standingOf(author) }, id, row, needed);
  requireVersion(skill, expectedVersion);
  return skill;
}

export function requireVersion(skill: Skill, expected: number | undefined): void {
  if (expected === undefined || expected === skill.version) return;
  throw new ToolgateError(
    "CONFLICT",
    `The skill is at version ${skill.version}, not ${expected}. Read it again, and repeat your change on top of that.`,
    { reason: "stale_version", current_version: skill.version },
  );
}
