import { setImmediate as yieldToCalls } from "node:timers/promises";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { Changing } from "../audit/change";
import { skillOf, type Grants, type Skill } from "./access";
import { saveSharing } from "./sharing";

/**
 * For a member or group that is going away, in a change with the topic `skills`. A person's private skills stay with
 * their ended membership, where nobody reads them until that person joins again.
 */
export async function settleSkillsOf(changing: Changing, subjectId: string): Promise<void> {
  const { rows } = changing;
  const sponsorId = (await rows.member.findUnique({ where: { id: subjectId } }))?.sponsorId;
  const owned = { ownerId: subjectId, ...(!sponsorId && { visibility: { not: "private" } }) };
  const affected = await rows.skill.findMany({ where: { OR: [owned, { grants: { contains: subjectId } }] } });
  // Most of one person's skills are shared alike.
  const heirs = new Map<string, string>();
  async function heirOf(skill: Skill, grants: Grants): Promise<string> {
    const sharing = JSON.stringify([skill.visibility, ...grants]);
    const heir = sponsorId ?? heirs.get(sharing) ?? (await chooseHeir(rows, skill, grants));
    heirs.set(sharing, heir);
    return heir;
  }
  for (const skill of affected.map(skillOf)) {
    const grants = new Map([...skill.grants].filter(([id]) => id !== subjectId));
    const ownerId = skill.ownerId === subjectId ? await heirOf(skill, grants) : skill.ownerId;
    await saveSharing(changing, skill, { ownerId, grants });
    await yieldToCalls();
  }
}

/** If possible, someone to whom it opens nothing new. */
async function chooseHeir(rows: ScopedTransaction, { visibility }: Skill, grants: Grants): Promise<string> {
  const among = (ids: string[]) => ({ OR: [{ id: { in: ids } }, { groups: { some: { groupId: { in: ids } } } }] });
  const editors = among([...grants].flatMap(([id, access]) => (access === "edit" ? id : [])));
  const readers = visibility === "shared" ? [among([...grants.keys()])] : [];
  const longestStanding = (where: object) =>
    ({ where: { ...where, status: "active", accountId: { not: null } }, orderBy: { id: "asc" } }) as const;
  for (const candidates of [editors, ...readers]) {
    const heir = await rows.member.findFirst(longestStanding(candidates));
    if (heir) return heir.id;
  }
  return (await rows.member.findFirstOrThrow(longestStanding({ role: "owner" }))).id;
}
