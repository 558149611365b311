import type { Group } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { limitsItsMembers } from "../access/outlooks";
import { loadRules } from "../identity/load-callers";
import { refusal } from "./admission";
import { isInProviderGroup, type Person } from "./claims";

export interface GroupMove {
  group: Group;
  edit: { add: string[] } | { remove: string[] };
}

/** What it takes to bring a member's mapped groups in line with the provider's. */
export async function findGroupMoves(
  rows: ScopedTransaction,
  member: { id: string; role: string },
  person: Person,
): Promise<GroupMove[]> {
  const mapped = await rows.group.findMany({
    where: { ssoGroup: { not: null } },
    include: { members: { where: { memberId: member.id } } },
  });
  // With no list to go by, they lose what groups only give, and keep what groups deny.
  const rules =
    typeof person.groups === "string"
      ? await loadRules(
          rows,
          mapped.map(({ id }) => id),
        )
      : [];
  const limiting = new Set([...rules].filter(([, own]) => limitsItsMembers(own)).map(([id]) => id));

  return mapped.flatMap(({ members, ...group }) => {
    const isIn = members.length > 0;
    if (limiting.has(group.id)) {
      // Joining many groups at the provider must not be a way to stay out of this one.
      if (isIn || person.groups === "absent" || member.role === "owner") return [];
      throw refusal("You are in too many groups for your provider to list. Ask its admin to send only Toolgate's.");
    }
    if (isInProviderGroup(person, group.ssoGroup ?? "") === isIn) return [];
    return { group, edit: isIn ? { remove: [member.id] } : { add: [member.id] } };
  });
}
