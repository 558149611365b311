import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { noRules, type Caller, type Subject } from "../identity/caller";
import { loadCallers, loadRules, notRemoved } from "../identity/load-callers";
import { idField } from "../operations/fields";
import type { Topic } from "../tenancy/tenants";
import { actsOnOwner } from "./actions";

const subjectTypes = ["member", "group", "organization"] as const;
export type SubjectType = (typeof subjectTypes)[number];

export const subjectIdField = idField.describe("The id of a member, a group or the organization.");
export const subjectName = z.object({
  subject_id: z.string(),
  subject_type: z.enum(subjectTypes),
  subject_name: z.string(),
});

export interface FoundSubject {
  type: SubjectType;
  subject: Subject;
  /** The member; or for a group or the organization, a plain member to whom nothing narrower applies. */
  caller: Caller;
}

/** Whatever a rule can belong to, read fresh. */
export async function requireSubject(rows: ScopedTransaction, asker: Caller, id: string): Promise<FoundSubject> {
  const [member] = await loadCallers(rows, { id });
  if (member) return { type: "member", subject: member.member, caller: member };

  const group = await rows.group.findUnique({ where: { id } });
  if (!group && id !== asker.organization.id) {
    throw new ToolgateError("NOT_FOUND", `No member, group or organization has the id \`${id}\`.`);
  }
  const rules = await loadRules(rows, [asker.organization.id, id]);
  const organization = { ...asker.organization, ...rules.get(asker.organization.id) };
  const groups = group ? [{ ...noRules, id, name: group.name, ...rules.get(id) }] : [];
  const plain = {
    ...noRules,
    id: "",
    name: "A member",
    kind: "person",
    role: "member",
    status: "active",
    isOperator: false,
  } as const;
  const caller = { organization, groups, member: plain };
  return groups[0]
    ? { type: "group", subject: groups[0], caller }
    : { type: "organization", subject: organization, caller };
}

/** For a change of one subject's own rules. A member's concern nobody else, so no other member need be read again. */
export async function topicsOfRules(rows: ScopedTransaction, id: string): Promise<Topic[]> {
  return (await rows.member.count({ where: { id } })) > 0 ? [`members/${id}`] : [];
}

export async function requireManageableSubject(
  rows: ScopedTransaction,
  author: Caller,
  id: string,
): Promise<FoundSubject> {
  const found = await requireSubject(rows, author, id);
  await requireNoOwnerAmong(rows, author, [id]);
  return found;
}

/** What is set for a group acts on each owner in it. */
export async function requireNoOwnerAmong(
  rows: ScopedTransaction,
  author: Caller,
  subjectIds: string[],
): Promise<void> {
  if (author.member.role === "owner") return;
  const ids = new Set(subjectIds);
  const owners = await rows.member.findMany({
    where: { role: "owner", ...notRemoved },
    select: { id: true, groups: { select: { group: { select: { id: true, name: true } } } } },
  });
  if (owners.some(({ id }) => ids.has(id))) throw actsOnOwner();
  const held = owners.flatMap(({ groups }) => groups).find(({ group }) => ids.has(group.id));
  if (held) throw actsOnOwner(`An owner is in "${held.group.name}". `);
}

/** Names whichever of these ids are subjects, removed members too. */
export async function nameSubjects(rows: ScopedTransaction, { organization }: Caller, ids: string[]) {
  const query = { where: { id: { in: [...new Set(ids)] } }, select: { id: true, name: true } };
  const found = {
    member: await rows.member.findMany(query),
    group: await rows.group.findMany(query),
    organization: [organization],
  };
  const names = subjectTypes.flatMap((type) =>
    found[type].map(({ id, name }) => ({ subject_id: id, subject_type: type, subject_name: name })),
  );
  return new Map(names.map((named) => [named.subject_id, named]));
}
