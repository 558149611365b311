import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { dayMs } from "@/server/platform/limits";
import { actions } from "../access/action-statements";
import { installBuiltins } from "../builtins/install-builtins";
import { decideAction } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { idField, labelField } from "../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { planField } from "../plans/plan-terms";
import { defaultPlan, features, planNames } from "../plans/plans";
import { roles, scopes, type Organization } from "./caller";
import { foundOrganization } from "./found-organization";
import { keyChange } from "./key-description";
import { moveSession } from "./sessions";

const organization = z.object({ organization_id: z.string(), name: z.string() });

const organizationSettings = organization.extend({
  max_key_lifetime_days: z.int().nullable(),
  force_confirmation: z.boolean(),
});

function settingsOf(
  row: Pick<Organization, "id" | "name" | "forceConfirmation"> & { maxKeyLifetimeDays?: number | null },
) {
  const { id, name, maxKeyLifetimeDays = null, forceConfirmation } = row;
  return {
    organization_id: id,
    name,
    max_key_lifetime_days: maxKeyLifetimeDays,
    force_confirmation: forceConfirmation,
  };
}

/** A key acts in one organization and learns of no other. */
async function membershipsOf({ core, caller: { member, key } }: OperationContext) {
  const where = key ? { id: member.id } : { accountId: member.accountId, status: "active" };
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
    group_ids: z.array(z.string()),
    is_operator: z.boolean(),
    has_password: z.boolean(),
    actions: z.array(z.enum(actions)),
    key: z.object({ key_id: z.string(), scopes: z.array(z.enum(scopes)) }).nullable(),
    organization: organizationSettings.extend({ plan: z.enum(planNames), features: z.array(z.enum(features)) }),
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
      group_ids: context.caller.groups.map(({ id }) => id),
      is_operator: member.isOperator,
      has_password: Boolean(memberships[0]?.account?.passwordHash),
      actions: actions.filter((action) => decideAction(context.caller, action).allowed),
      key: key ? { key_id: key.id, scopes: [...key.scopes] } : null,
      organization: { ...settingsOf(current), plan: current.plan, features: [...current.terms.features] },
      organizations: memberships.map(({ organization: { id, name } }) => ({ organization_id: id, name })),
    };
  },
});

export const createOrganization = defineOperation({
  name: "create_organization",
  description: "Create an organization, with yourself as its owner.",
  route: "POST /organizations",
  input: z.strictObject({ name: labelField, plan: planField.default(defaultPlan) }),
  output: organization.extend({ plan: z.enum(planNames) }),
  scope: "admin",
  action: "operator",
  annotations: adds,
  async run({ core, caller: { member }, origin }, { name, plan }) {
    const { client } = core.database;
    const { id: accountId, email } = await client.account.findUniqueOrThrow({ where: { id: member.accountId } });
    const founding = {
      name,
      plan,
      owner: { accountId, email, name: member.name },
      sourceAddress: origin.sourceAddress,
    };
    const organizationId = await client.$transaction((rows) => foundOrganization(rows, founding));
    await installBuiltins(core, organizationId);
    return { organization_id: organizationId, name, plan };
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
    await moveSession(context.core, sessionToken, organization_id, context.origin.sourceAddress);
    return { organization_id, name: membership.organization.name };
  },
});

/** For an owner. */
export async function editOrganization(
  { rows, record, author: { organization: before } }: Guarded,
  data: { name?: string; maxKeyLifetimeDays?: number | null; forceConfirmation?: boolean },
) {
  const after = await rows.organization.update({ where: { id: before.id }, data });
  record({ type: "organization", subjectId: before.id, before: settingsOf(before), after: settingsOf(after) });
  return after;
}

export const updateOrganization = defineOperation({
  name: "update_organization",
  description: "Rename the organization, or set what holds for all of its keys. What you leave out stays.",
  route: "PATCH /organization",
  input: z.strictObject({
    name: labelField.optional(),
    max_key_lifetime_days: z
      .int()
      .min(1)
      .max(3650)
      .nullable()
      .optional()
      .describe("Keys that exist get at most this many days from now."),
    force_confirmation: z.boolean().optional().describe("Every write needs a confirmation, whatever its key says."),
  }),
  output: organizationSettings.extend({ shortened_key_count: z.int() }),
  scope: "admin",
  action: "owner",
  annotations: overwrites,
  run: (context, { name, max_key_lifetime_days: maxKeyLifetimeDays, force_confirmation: forceConfirmation }) =>
    context.change(["access"], async (guarded) => {
      const { rows, record } = guarded;
      const after = await editOrganization(guarded, { name, maxKeyLifetimeDays, forceConfirmation });
      if (!maxKeyLifetimeDays) return { ...settingsOf(after), shortened_key_count: 0 };

      // Written into the keys, so that lifting the cap later revives none.
      const expiresAt = new Date(Date.now() + maxKeyLifetimeDays * dayMs);
      const where = { revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: expiresAt } }] };
      const shortened = await rows.apiKey.findMany({ where });
      await rows.apiKey.updateMany({ where, data: { expiresAt } });
      for (const key of shortened) record(keyChange(key, { ...key, expiresAt }));
      return { ...settingsOf(after), shortened_key_count: shortened.length };
    }),
});
