import { z } from "zod";
import { containing } from "@/server/platform/database/containing";
import type { Group } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { requireAction, requireManageable } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { requireNoOwnerAmong } from "../access/subjects";
import type { Role } from "../identity/caller";
import { memberNotFound, notRemoved } from "../identity/load-callers";
import { idField, labelField, lineField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { adds, defineOperation, overwrites, reads } from "../operations/operation";
import {
  addGroup,
  changeGroupMembers,
  deleteGroup as deleteGroupRow,
  editGroup,
  groupNameKey,
  requireGroup,
  requireHandEditable,
} from "./groups";

const group = z.object({
  group_id: z.string(),
  name: z.string(),
  member_count: z.int(),
  sso_group: z.string().nullable().describe("The provider's group that decides, at each sign-in, who is in it."),
  managed_by_scim: z.boolean(),
  created_at: z.string(),
});

const include = { _count: { select: { members: true } } } as const;

function describeGroup(row: Group & { _count: { members: number } }): z.output<typeof group> {
  return {
    group_id: row.id,
    name: row.name,
    member_count: row._count.members,
    sso_group: row.ssoGroup,
    managed_by_scim: row.scimAttributes !== null,
    created_at: row.createdAt.toISOString(),
  };
}

async function readGroup(rows: ScopedTransaction, id: string): Promise<z.output<typeof group>> {
  await requireGroup(rows, id);
  return describeGroup(await rows.group.findUniqueOrThrow({ where: { id }, include }));
}

const readsGroups = { scope: "admin", action: "members:Read", annotations: reads } as const;
const managesGroups = { scope: "admin", action: "groups:Manage" } as const;
const named = z.strictObject({ group_id: idField });
const memberIds = z.array(idField).max(400).default([]);

export const listGroups = defineOperation({
  name: "list_groups",
  group: "permissions",
  description: "List the organization's groups. For who is in one, use list_users with its group_id.",
  route: "GET /groups",
  input: z.strictObject({ query: lineField(200).default("").describe("Part of a name."), ...pageFields(100, 500) }),
  output: z.object({ groups: z.array(group), ...pageSummary }),
  ...readsGroups,
  async run({ rows }, input) {
    const where = { nameKey: containing(groupNameKey(input.query)) };
    const found = await rows.group.findMany({
      where,
      include,
      orderBy: { nameKey: "asc" },
      skip: input.offset,
      take: input.limit,
    });
    return { groups: found.map(describeGroup), ...summarizePage(await rows.group.count({ where }), input) };
  },
});

export const getGroup = defineOperation({
  name: "get_group",
  description: "Read one group.",
  route: "GET /groups/{group_id}",
  input: named,
  output: group,
  ...readsGroups,
  run: ({ rows }, { group_id }) => readGroup(rows, group_id),
});

export const createGroup = defineOperation({
  name: "create_group",
  description: "Create an empty group.",
  route: "POST /groups",
  input: z.strictObject({ name: labelField }),
  output: group,
  ...managesGroups,
  annotations: adds,
  async run(context, { name }) {
    const id = newId();
    await context.change(["access"], (guarded) =>
      addGroup(guarded, { id, organizationId: guarded.author.organization.id, name }),
    );
    return readGroup(context.rows, id);
  },
});

async function requireManageableMembers({ rows, author }: Guarded, ids: string[]): Promise<void> {
  const found = await rows.member.findMany({ where: { id: { in: ids }, ...notRemoved } });
  const missing = ids.find((id) => !found.some((member) => member.id === id));
  if (missing) throw memberNotFound(missing);
  for (const { role } of found) requireManageable(author.member, { role: role as Role });
}

export const updateGroup = defineOperation({
  name: "update_group",
  description: "Add members to a group, take members out of it, or rename it.",
  route: "PATCH /groups/{group_id}",
  input: named.extend({
    name: labelField.optional(),
    add_user_ids: memberIds,
    remove_user_ids: memberIds,
    sso_group: lineField(256).min(1).nullable().optional().describe("Owners only. Null ends the mapping."),
  }),
  output: group,
  ...managesGroups,
  annotations: overwrites,
  async run(context, { group_id, name, add_user_ids: add, remove_user_ids: remove, sso_group }) {
    if (add.some((id) => remove.includes(id)))
      throw invalidArgument("remove_user_ids", "must not repeat an id of `add_user_ids`");
    await context.changeRights({ subjectIds: [...add, ...remove] }, async (guarded) => {
      const { rows, author } = guarded;
      const found = await requireGroup(rows, group_id);
      // A mapping moves people in and out later, when nobody is there to check against.
      if (sso_group !== undefined && sso_group !== found.ssoGroup) requireAction(author, "owner");
      await requireManageableMembers(guarded, [...add, ...remove]);
      await requireHandEditable(guarded, found, [...add, ...remove]);
      await editGroup(guarded, found, { name, ssoGroup: sso_group });
      await changeGroupMembers(guarded, { ...found, name: name ?? found.name }, { add, remove });
    });
    return readGroup(context.rows, group_id);
  },
});

export const deleteGroup = defineOperation({
  name: "delete_group",
  description: "Delete a group with its rules and policies. Its members stay in the organization.",
  route: "DELETE /groups/{group_id}",
  input: named,
  output: named,
  ...managesGroups,
  annotations: overwrites,
  async run(context, { group_id }) {
    await context.changeRights(
      { subjectIds: [group_id] },
      async (guarded) => {
        const found = await requireGroup(guarded.rows, group_id);
        await requireNoOwnerAmong(guarded.rows, guarded.author, [group_id]);
        await deleteGroupRow(guarded, found);
      },
      ["skills"],
    );
    return { group_id };
  },
});
