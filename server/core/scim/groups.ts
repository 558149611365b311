import { z } from "zod";
import type { Group } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { parseInput } from "@/server/platform/parse-input";
import type { Changing } from "../audit/change";
import { labelField, pageOf } from "../operations/fields";
import { addGroup, deleteGroup, editGroup } from "../people/groups";
import { matches, mentions, requiredValue } from "./filter";
import { patchMembers, peopleIn, replacingMembers } from "./group-members";
import { applyPatch, type PatchOperation } from "./patch";
import { asResource, attributeOf, scimError, type Attributes } from "./protocol";
import type { ResourceType, ScimContext } from "./resource-type";
import { readAttributes, storeAttributes } from "./stored-attributes";
import { requireOwnersToken } from "./token";

// SCIM sees only the groups that it made, under the names that it gave them. If it adopted groups by name,
// whoever may rename one could have the provider put them in it.
const managed = { scimAttributes: { not: null } } as const;

async function requireManagedGroup(rows: ScopedTransaction, id: string): Promise<Group> {
  const group = await rows.group.findFirst({ where: { id, ...managed } });
  if (!group) throw new ToolgateError("NOT_FOUND", `No group has the id \`${id}\`.`);
  return group;
}

const attributesOfGroup = ({ scimAttributes }: Group) => (scimAttributes ? readAttributes(scimAttributes) : {});

async function describeGroup({ rows, baseUrl }: ScimContext, group: Group, withMembers: boolean): Promise<Attributes> {
  const members = withMembers && (await peopleIn(rows, group.id)).map((value) => ({ value, type: "User" }));
  return asResource(baseUrl, "Group", group, { ...attributesOfGroup(group), ...(members && { members }) });
}

function readGroup(resource: Attributes) {
  const fields = parseInput(z.object({ displayName: labelField }), {
    displayName: attributeOf(resource, "displayName"),
  });
  return { name: fields.displayName, scimAttributes: storeAttributes(resource) };
}

function changeGroups<T>(context: ScimContext, write: (changing: Changing) => Promise<T>): Promise<T> {
  return context
    .change(async (changing) => {
      await requireOwnersToken(changing.rows);
      return write(changing);
    })
    .catch((error: unknown) => {
      if (!(error instanceof ToolgateError) || error.code !== "CONFLICT") throw error;
      throw scimError("uniqueness", `${error.message} Rename one of the two.`);
    });
}

async function saveGroup(changing: Changing, group: Group, resource: Attributes, memberOperations: PatchOperation[]) {
  const edit = readGroup(resource);
  // An admin's own name for it stays until the provider's changes.
  const name = edit.name === readGroup(attributesOfGroup(group)).name ? group.name : edit.name;
  await editGroup(changing, group, { ...edit, name });
  await patchMembers(changing, { ...group, name }, memberOperations);
}

const isOnMembers = ({ path }: PatchOperation) => path[0].name.toLowerCase() === "members";

export const groups: ResourceType = {
  async list(context, { filter, ...page }, wants) {
    const id = requiredValue(filter, "id");
    const all = await context.rows.group.findMany({ where: managed, orderBy: { id: "asc" } });
    const matching: Group[] = [];
    for (const group of all.filter((one) => one.id === (id ?? one.id))) {
      if (!filter || matches(await describeGroup(context, group, mentions(filter, "members")), filter))
        matching.push(group);
    }
    const described: Attributes[] = [];
    for (const group of pageOf(matching, page)) described.push(await describeGroup(context, group, wants("members")));
    return { page: described, total: matching.length };
  },

  read: async (context, id, wants) =>
    describeGroup(context, await requireManagedGroup(context.rows, id), wants("members")),

  create: (context, body) =>
    changeGroups(context, async (changing) => {
      const id = newId();
      await addGroup(changing, { id, organizationId: context.organizationId, ...readGroup(body) });
      await patchMembers(
        changing,
        await requireManagedGroup(changing.rows, id),
        replacingMembers(attributeOf(body, "members")),
      );
      return id;
    }),

  replace: (context, id, body) =>
    changeGroups(context, async (changing) => {
      const members = attributeOf(body, "members");
      // A rename that says nothing of members must not lift the group's denials from all of them.
      await saveGroup(
        changing,
        await requireManagedGroup(changing.rows, id),
        body,
        members === undefined ? [] : replacingMembers(members),
      );
    }),

  patch: (context, id, operations) =>
    changeGroups(context, async (changing) => {
      const group = await requireManagedGroup(changing.rows, id);
      const resource = operations.filter((one) => !isOnMembers(one)).reduce(applyPatch, attributesOfGroup(group));
      await saveGroup(changing, group, resource, operations.filter(isOnMembers));
    }),

  remove: (context, id) =>
    changeGroups(context, async (changing) => {
      const group = await requireManagedGroup(changing.rows, id);
      const agentCount = await changing.rows.groupMember.count({ where: { groupId: id, member: { kind: "agent" } } });
      if (agentCount === 0) return deleteGroup(changing, group);
      // Its agents keep it and its rules, as an ordinary group.
      await patchMembers(changing, group, replacingMembers([]));
      await editGroup(changing, group, { scimAttributes: null });
    }),
};
