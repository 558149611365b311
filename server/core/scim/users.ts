import type { Filter } from "scim2-parse-filter";
import type { Member, Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { storableText } from "@/server/platform/text";
import type { Changing } from "../audit/change";
import { normalizeEmail } from "../identity/account-fields";
import { notRemoved } from "../identity/load-callers";
import { pageOf } from "../operations/fields";
import { addMember, editMember, removeMember, wasRemoved, type RecordedMember } from "../people/memberships";
import { matches, requiredValue } from "./filter";
import { applyPatch } from "./patch";
import { asResource, scimError, type Attributes } from "./protocol";
import type { ResourceType } from "./resource-type";
import { searchedAttributes, searchMark } from "./stored-attributes";
import { requireOwnersToken } from "./token";
import { attributesOfUser, readUser } from "./user-attributes";

const people = { kind: "person", ...notRemoved } as const;

async function requireUser(rows: ScopedTransaction, id: string): Promise<Member> {
  const member = await rows.member.findFirst({ where: { id, ...people } });
  if (!member) throw new ToolgateError("NOT_FOUND", `No user has the id \`${id}\`.`);
  return member;
}

/** A provider looks each person up before it writes, so those lookups must not load everyone. */
function candidatesFor(filter: Filter): Prisma.MemberWhereInput {
  const value = searchedAttributes.map((name) => requiredValue(filter, name)).find(Boolean);
  if (!value) return people;
  return {
    ...people,
    OR: [{ scimAttributes: { contains: searchMark(value) } }, { email: storableText(normalizeEmail(value)) }],
  };
}

async function requireFreeNames(rows: ScopedTransaction, id: string, user: { userName: string; email: string }) {
  const filter: Filter = { op: "eq", attrPath: "userName", compValue: user.userName };
  const others = await rows.member.findMany({ where: { ...candidatesFor(filter), id: { not: id } } });
  if (others.some((other) => matches(attributesOfUser(other), filter)))
    throw scimError("uniqueness", `Another user has the userName ${user.userName}.`);
  const holder = await rows.member.findFirst({ where: { email: user.email, ...notRemoved, id: { not: id } } });
  if (holder) {
    const advice = "To adopt them, send that address as userName.";
    throw scimError("uniqueness", `The user ${holder.id} has the address ${user.email}. ${advice}`);
  }
}

/** Whether a person, and not the provider, put this member in their present status. */
async function isStatusAnAdmins(rows: ScopedTransaction, memberId: string): Promise<boolean> {
  const history = await rows.changeRecord.findMany({
    where: { subjectId: memberId, type: "member" },
    orderBy: [{ revision: "desc" }, { position: "desc" }],
  });
  const statusIn = (state: string | null) => state && (JSON.parse(state) as RecordedMember).status;
  return history.find(({ before, after }) => statusIn(before) !== statusIn(after))?.authorId !== null;
}

/** A provider creates again whoever it finds missing, which would undo the removal and shed the member's limits. */
async function requireNotRemovedByAdmin(rows: ScopedTransaction, email: string): Promise<void> {
  const removed = await rows.member.findFirst({ where: wasRemoved(email), orderBy: { id: "desc" } });
  if (removed && (await isStatusAnAdmins(rows, removed.id)))
    throw new ToolgateError("CONFLICT", `An admin removed ${email}. Invite them in Toolgate to provision them again.`);
}

async function saveUser(changing: Changing, member: Member, resource: Attributes): Promise<void> {
  const { rows } = changing;
  const { userName, active, ...edit } = readUser(resource);
  const isNewAddress = edit.email !== member.email;
  if (isNewAddress || active !== false || member.role === "owner") await requireOwnersToken(rows);
  if (isNewAddress || userName !== attributesOfUser(member).userName)
    await requireFreeNames(rows, member.id, { userName, email: edit.email });
  // A routine sync says `active: true` of everyone, and must not undo an admin's suspension.
  const resumes = active && member.status === "suspended" && !(await isStatusAnAdmins(rows, member.id));
  const status = active === false ? "suspended" : resumes ? "active" : undefined;
  await editMember(changing, member.id, { ...edit, status });
}

const describeUser = (baseUrl: string, member: Member) => asResource(baseUrl, "User", member, attributesOfUser(member));

export const users: ResourceType = {
  async list({ rows, baseUrl }, { filter, offset, limit }) {
    const orderBy = [{ createdAt: "asc" }, { id: "asc" }] satisfies Prisma.MemberOrderByWithRelationInput[];
    const found = await rows.member.findMany(
      filter ? { where: candidatesFor(filter), orderBy } : { where: people, orderBy, skip: offset, take: limit },
    );
    const described = found.map((member) => describeUser(baseUrl, member));
    if (!filter) return { page: described, total: await rows.member.count({ where: people }) };
    const matching = described.filter((user) => matches(user, filter));
    return { page: pageOf(matching, { offset, limit }), total: matching.length };
  },

  read: async ({ rows, baseUrl }, id) => describeUser(baseUrl, await requireUser(rows, id)),

  create: (context, body) =>
    context.change(async (changing) => {
      const { rows } = changing;
      const { userName, active, email, name = email, scimAttributes } = readUser(body);
      const id = newId();
      await requireOwnersToken(rows);
      await requireFreeNames(rows, id, { userName, email });
      await requireNotRemovedByAdmin(rows, email);
      const member = { id, organizationId: context.organizationId, email, name, scimAttributes };
      await addMember(changing, { ...member, kind: "person", role: "member" });
      if (active === false) await editMember(changing, id, { status: "suspended" });
      return id;
    }),

  replace: (context, id, body) =>
    context.change(async (changing) => saveUser(changing, await requireUser(changing.rows, id), body)),

  patch: (context, id, operations) =>
    context.change(async (changing) => {
      const member = await requireUser(changing.rows, id);
      await saveUser(changing, member, operations.reduce(applyPatch, attributesOfUser(member)));
    }),

  remove: (context, id) =>
    context.change(async (changing) => {
      const { role } = await requireUser(changing.rows, id);
      if (role === "owner") await requireOwnersToken(changing.rows);
      await removeMember(changing, id);
    }),
};
