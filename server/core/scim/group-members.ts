import type { Group } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { storableText } from "@/server/platform/text";
import type { Changing } from "../audit/change";
import { changeGroupMembers } from "../people/groups";
import { matches, requiredValue } from "./filter";
import { asList, type PatchOperation } from "./patch";
import { attributeOf, scimError } from "./protocol";

/** SCIM neither sees a group's agents nor moves them. */
export async function peopleIn(rows: ScopedTransaction, groupId: string): Promise<string[]> {
  const found = await rows.groupMember.findMany({
    where: { groupId, member: { kind: "person" } },
    select: { memberId: true },
    orderBy: { memberId: "asc" },
  });
  return found.map(({ memberId }) => memberId);
}

function idsIn(members: unknown): string[] {
  return asList(members).map((member) => {
    const id = attributeOf(member, "value");
    if (typeof id !== "string") throw scimError("invalidValue", "Each of `members` needs a user's id as its `value`.");
    return storableText(id.toLowerCase());
  });
}

/** On a set of ids, since a group may hold everyone and a patch may have a thousand operations. */
function applyToMembers(ids: Set<string>, { op, path: [{ filter }, inner], value }: PatchOperation): void {
  if (inner || (filter && op !== "remove"))
    throw scimError("invalidPath", "A group's members can be added, removed or replaced, but not edited.");
  if (filter) {
    const named = requiredValue(filter, "value")?.toLowerCase();
    for (const id of named ? [named] : ids) if (matches({ value: id, type: "User" }, filter)) ids.delete(id);
    return;
  }
  if (op === "replace" || (op === "remove" && value == null)) ids.clear();
  for (const id of idsIn(value)) {
    if (op === "remove") ids.delete(id);
    else ids.add(id);
  }
}

export const replacingMembers = (value: unknown): PatchOperation[] => [
  { op: "replace", path: [{ name: "members" }], value },
];

// Past this many, reading everyone is quicker than naming each.
const maxListedIds = 400;

export async function patchMembers(changing: Changing, group: Group, operations: PatchOperation[]): Promise<void> {
  if (operations.length === 0) return;
  const present = new Set(await peopleIn(changing.rows, group.id));
  const wanted = new Set(present);
  for (const operation of operations) applyToMembers(wanted, operation);

  const added = [...wanted].filter((id) => !present.has(id));
  const found = await changing.rows.member.findMany({
    where: { kind: "person", id: added.length > maxListedIds ? undefined : { in: added } },
    select: { id: true, status: true },
  });
  const statuses = new Map(found.map(({ id, status }) => [id, status]));
  const unknown = added.find((id) => !statuses.has(id));
  if (unknown !== undefined)
    throw scimError("invalidValue", `No user has the id \`${unknown}\`. Groups can't be nested.`);
  await changeGroupMembers(changing, group, {
    // The provider may still list someone whom an admin removed. Refusing that would hold up the group's removals too.
    add: added.filter((id) => statuses.get(id) !== "removed"),
    remove: [...present].filter((id) => !wanted.has(id)),
  });
}
