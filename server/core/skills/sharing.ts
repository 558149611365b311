import { ToolgateError } from "@/server/platform/errors";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { Change, Changing } from "../audit/change";
import type { Caller } from "../identity/caller";
import { isPublished, skillOf, standingOf, type Skill } from "./access";

export async function mayPublish(rows: ScopedTransaction, caller: Caller): Promise<boolean> {
  if (standingOf(caller).isManager) return true;
  return !(await rows.organization.findUniqueOrThrow({ where: { id: caller.organization.id } })).limitsPublishing;
}

export async function requireMayPublish({ rows, author }: { rows: ScopedTransaction; author: Caller }): Promise<void> {
  if (await mayPublish(rows, author)) return;
  throw new ToolgateError(
    "PERMISSION_DENIED",
    "Here, only admins may share a skill with the whole organization or the public. Share it with one, and ask them to.",
    { reason: "publishing_limited", required_action: "skills:Manage" },
  );
}

/** The history holds no content, and no name of a skill that was never shared. */
export function sharingChange(before: Skill | undefined, after: Skill | undefined): Change {
  const isPrivate = [before, after].every((skill) => !skill || skill.visibility === "private");
  const recorded = ({ name, visibility, ownerId, grants }: Skill) => {
    const holders = (level: string) => [...grants].flatMap(([id, access]) => (access === level ? id : []));
    const sharing = { visibility, owner_id: ownerId, reader_ids: holders("read"), editor_ids: holders("edit") };
    return isPrivate ? sharing : { name, ...sharing };
  };
  const { id, ownerId } = (after ?? before) as Skill;
  return {
    ...{ type: "skill", subjectId: ownerId, targetId: id },
    ...{ before: before && recorded(before), after: after && recorded(after) },
  };
}

type Sharing = Pick<Skill, "ownerId" | "visibility" | "grants">;

/** A skill that isn't published is `shared` for as long as it has a grant. */
export async function saveSharing({ rows, record }: Changing, before: Skill, edit: Partial<Sharing>): Promise<Skill> {
  const { ownerId, ...wanted } = { ...before, ...edit };
  const granted = [...wanted.grants].filter(([id]) => id !== ownerId);
  const unpublished = granted.length > 0 ? "shared" : "private";
  const visibility = isPublished(wanted.visibility) ? wanted.visibility : unpublished;
  const data = { ownerId, visibility, grants: JSON.stringify(Object.fromEntries(granted)) };
  const after = skillOf(await rows.skill.update({ where: { id: before.id }, data }));
  const change = sharingChange(before, after);
  if (JSON.stringify(change.before) !== JSON.stringify(change.after)) record(change);
  return after;
}
