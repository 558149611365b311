import { setImmediate as yieldToCalls } from "node:timers/promises";
import { z } from "zod";
import { newId } from "@/server/platform/ids";
import { idField, labelField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import {
  addPolicy,
  deletePolicy,
  describePolicy,
  holdersOf,
  replacePolicy,
  requireMayAttach,
  requirePolicy,
  statementsField,
  writeAttachments,
} from "./action-policies";
import { actionKinds, actions, type Statement } from "./action-statements";
import { actionRules, decideAction } from "./actions";
import { nameSubjects, requireManageableSubject, requireSubject, subjectIdField, subjectName } from "./subjects";

const useField = z
  .enum(["grant", "cap"])
  .describe("cap makes it a member's boundary, or one of the organization's controls.");

const policy = z.object({
  policy_id: z.string(),
  name: z.string(),
  statements: z.custom<Statement[]>(),
  version: z.int(),
});

const readsPolicies = { scope: "admin", action: "policies:Read", annotations: reads } as const;
const managesPolicies = { scope: "admin", action: "policies:Manage" } as const;
const named = z.strictObject({ policy_id: idField });

const attachment = subjectName.extend({ use: useField });
const shownAttachments = 10;

async function readAttachments(
  { rows, caller }: OperationContext,
  policyId: string,
  page: { offset: number; limit: number },
) {
  const found = await rows.actionPolicyAttachment.findMany({
    where: { policyId },
    // The organization's id is older than its members' and groups', so it is on the first page.
    orderBy: [{ subjectId: "asc" }, { use: "asc" }],
    skip: page.offset,
    take: page.limit,
  });
  const names = await nameSubjects(
    rows,
    caller,
    found.map(({ subjectId }) => subjectId),
  );
  const attachments = found.flatMap(({ subjectId, use }) => {
    const subject = names.get(subjectId);
    return subject ? { ...subject, use: use as z.output<typeof useField> } : [];
  });
  return { attachments, total: await rows.actionPolicyAttachment.count({ where: { policyId } }) };
}

export const listActionPolicies = defineOperation({
  name: "list_action_policies",
  description: "List the management policies, with whom each is attached to, and the actions that they can speak of.",
  route: "GET /policies",
  input: z.strictObject(pageFields(50, 200)),
  output: z.object({
    policies: z.array(
      policy.extend({
        attachments: z
          .array(attachment)
          .describe(`The first ${shownAttachments}. list_policy_attachments has them all.`),
        attachment_count: z.int(),
      }),
    ),
    actions: z.array(z.object({ action: z.enum(actions), summary: z.string(), lowest_role: z.string() })),
    ...pageSummary,
  }),
  ...readsPolicies,
  async run(context, input) {
    const { rows } = context;
    const found = await rows.actionPolicy.findMany({ orderBy: { id: "asc" }, skip: input.offset, take: input.limit });
    const attached = await rows.actionPolicyAttachment.groupBy({
      by: ["policyId"],
      where: { policyId: { in: found.map(({ id }) => id) } },
    });
    const policies = [];
    for (const row of found) {
      const { attachments, total } = attached.some(({ policyId }) => policyId === row.id)
        ? await readAttachments(context, row.id, { offset: 0, limit: shownAttachments })
        : { attachments: [], total: 0 };
      policies.push({ ...describePolicy(row), attachments, attachment_count: total });
      await yieldToCalls();
    }
    const known = actions.map((action) => ({
      action,
      summary: actionKinds[action].summary,
      lowest_role: actionKinds[action].role,
    }));
    return { policies, actions: known, ...summarizePage(await rows.actionPolicy.count(), input) };
  },
});

export const listPolicyAttachments = defineOperation({
  name: "list_policy_attachments",
  description: "List whom a management policy is attached to.",
  route: "GET /policies/{policy_id}/attachments",
  input: named.extend(pageFields(50, 200)),
  output: z.object({ attachments: z.array(attachment), ...pageSummary }),
  ...readsPolicies,
  async run(context, input) {
    await requirePolicy(context.rows, input.policy_id);
    const { attachments, total } = await readAttachments(context, input.policy_id, input);
    return { attachments, ...summarizePage(total, input) };
  },
});

export const listUserActions = defineOperation({
  name: "list_user_actions",
  description:
    "Which management actions a member has, with the rule that decides each, and the policies attached to them.",
  route: "GET /users/{target_user_id}/actions",
  input: z.strictObject({ target_user_id: subjectIdField }),
  output: z.object({
    actions: z.array(
      z.object({
        action: z.enum(actions),
        summary: z.string(),
        allowed: z.boolean(),
        rule: z.enum(actionRules),
        policy: z.string().optional(),
      }),
    ),
    attached: z.array(z.object({ policy_id: z.string(), name: z.string(), use: useField })),
  }),
  ...readsPolicies,
  async run(context, { target_user_id }) {
    const { subject, caller } = await requireSubject(context.rows, context.caller, target_user_id);
    return {
      actions: actions.map((action) => ({
        action,
        summary: actionKinds[action].summary,
        ...decideAction(caller, action),
      })),
      attached: [
        ...subject.grants.map(({ id, name }) => ({ policy_id: id, name, use: "grant" as const })),
        ...subject.caps.map(({ id, name }) => ({ policy_id: id, name, use: "cap" as const })),
      ],
    };
  },
});

export const createActionPolicy = defineOperation({
  name: "create_action_policy",
  description:
    "Write a management policy: statements that allow or deny actions. It does nothing until it is attached.",
  route: "POST /policies",
  input: z.strictObject({ name: labelField, statements: statementsField }),
  output: policy,
  ...managesPolicies,
  annotations: adds,
  run: (context, draft) => context.change([], (guarded) => addPolicy(guarded, newId(), draft)),
});

export const updateActionPolicy = defineOperation({
  name: "update_action_policy",
  description: "Replace a management policy's name and statements, for everyone whom it is attached to.",
  route: "PUT /policies/{policy_id}",
  input: named.extend({
    name: labelField,
    statements: statementsField,
    version: z.int().describe("The version that you edited."),
  }),
  output: policy,
  ...managesPolicies,
  annotations: overwrites,
  run: (context, { policy_id: id, version, ...draft }) =>
    context.changeRights(holdersOf(id), (guarded) => replacePolicy(guarded, id, version, draft)),
});

export const deleteActionPolicy = defineOperation({
  name: "delete_action_policy",
  description: "Delete a management policy, and detach it from everyone.",
  route: "DELETE /policies/{policy_id}",
  input: named,
  output: named,
  ...managesPolicies,
  annotations: overwrites,
  run: (context, { policy_id: id }) =>
    context.changeRights(holdersOf(id), async (guarded) => {
      await deletePolicy(guarded, id);
      return { policy_id: id };
    }),
});

export const setPolicyAttachment = defineOperation({
  name: "set_policy_attachment",
  description: "Attach a management policy to a member, a group or the organization, or detach it.",
  route: "PUT /policies/{policy_id}/attachments/{subject_id}",
  input: named.extend({ subject_id: subjectIdField, use: useField.default("grant"), attached: z.boolean() }),
  output: named.extend({ subject_id: z.string(), use: useField, attached: z.boolean() }),
  ...managesPolicies,
  annotations: overwrites,
  run: (context, input) =>
    context.changeRights({ subjectIds: [input.subject_id], only: "actions" }, async (guarded) => {
      const { rows, author } = guarded;
      const { policy_id: policyId, subject_id: subjectId, use, attached } = input;
      const policy = await requirePolicy(rows, policyId);
      requireMayAttach(author, (await requireManageableSubject(rows, author, subjectId)).type, use);
      const isAttached = (await rows.actionPolicyAttachment.count({ where: { subjectId, policyId, use } })) > 0;
      if (attached !== isAttached) await writeAttachments(guarded, [{ subjectId, policy, use, attached }]);
      return input;
    }),
});
