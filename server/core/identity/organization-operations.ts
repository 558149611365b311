import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { actions, mayDo } from "../access/actions";
import { idField, labelField } from "../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { roles, scopes } from "./caller";
import { foundOrganization } from "./found-organization";
import { moveSession } from "./sessions";

const organization = z.object({ organization_id: z.string(), name: z.string() });

/** A key acts in one organization and learns of no other. */
async function membershipsOf({ core, caller: { member, key } }: OperationContext) {
  const where = key ? { id: member.id } : { accountId: member.accountId };
  return core.database.client.member.findMany({
    where,
    include: { organization: true, account: true },
    orderBy: { id: "asc" },
  });
}

export const getMe = defineOperation({
  name: "get_me",
  description: "Who you are, in which organization, and what you may manage.",
  route: "GET /me",
  input: z.strictObject({}),
  output: z.object({
    user_id: z.string(),
    name: z.string(),
    email: z.string().nullable(),
    role: z.enum(roles),
    is_operator: z.boolean(),
    actions: z.array(z.enum(actions)),
    key: z.object({ key_id: z.string(), scopes: z.array(z.enum(scopes)) }).nullable(),
    organization: organization.extend({ plan: z.string() }),
    organizations: z.array(organization),
  }),
  scope: null,
  action: null,
  annotations: reads,
  async run(context) {
    const { member, key, organization: current } = context.caller;
    const memberships = await membershipsOf(context);
    return {
      user_id: member.id,
      name: member.name,
      email: memberships[0]?.account?.email ?? null,
      role: member.role,
      is_operator: member.isOperator,
      actions: actions.filter((action) => mayDo(member, action)),
      key: key ? { key_id: key.id, scopes: [...key.scopes] } : null,
      organization: { organization_id: current.id, name: current.name, plan: current.plan },
      organizations: memberships.map(({ organization: { id, name } }) => ({ organization_id: id, name })),
    };
  },
});

export const createOrganization = defineOperation({
  name: "create_organization",
  description: "Create an organization, with yourself as its owner.",
  input: z.strictObject({ name: labelField }),
  output: organization,
  scope: "admin",
  action: "operator",
  annotations: adds,
  async run({ core, caller: { member }, origin }, { name }) {
    const owner = { accountId: member.accountId as string, name: member.name };
    const { organizationId } = await core.database.client.$transaction((rows) =>
      foundOrganization(rows, { name, owner, sourceAddress: origin.sourceAddress }),
    );
    return { organization_id: organizationId, name };
  },
});

export const switchOrganization = defineOperation({
  name: "switch_organization",
  description: "Make this dashboard session act in another of your organizations.",
  input: z.strictObject({ organization_id: idField }),
  output: organization,
  scope: null,
  action: null,
  annotations: overwrites,
  async run(context, { organization_id }) {
    const membership = (await membershipsOf(context)).find(({ organizationId }) => organizationId === organization_id);
    const { sessionToken } = context.origin;
    if (!membership || !sessionToken)
      throw new ToolgateError("NOT_FOUND", "You belong to no organization with that id.");
    await moveSession(context.core, sessionToken, membership.id);
    return { organization_id, name: membership.organization.name };
  },
});
