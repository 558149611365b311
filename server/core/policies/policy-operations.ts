import { z } from "zod";
import { containing } from "@/server/platform/database/containing";
import { parseJson, type JsonObject } from "@/server/platform/json";
import { targetField } from "../access/fields";
import { nameSubjects, requireSubject, subjectName, type SubjectType } from "../access/subjects";
import { catalogOf, requireTool } from "../catalog/lookup";
import { subjectsOf } from "../identity/caller";
import { lineField, pageFields, pageSummary, summarizePage, toolNameField } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { effectivePolicies } from "./effective-policies";
import {
  describeRule,
  draftFields,
  draftsField,
  expectedField,
  fieldNameField,
  policyTypeField,
  readsPolicies,
  ruleShape,
} from "./fields";
import type { PolicyType } from "./parameter-policy";
import { deletePolicies, savePolicies } from "./save-policies";

const managesPolicies = { scope: "admin", action: "tool-permissions:ManageOthers", annotations: overwrites } as const;
const toolRuleShape = ruleShape.extend({ tool_name: z.string() });
const savedShape = z.object({ policies: z.array(toolRuleShape), warnings: z.array(z.string()) });

export const getToolParameterPolicy = defineOperation({
  name: "get_tool_parameter_policy",
  group: "permissions",
  description: "Read the rules on a tool's arguments for one member. For whether they may run it, use explain_access.",
  route: "GET /users/{target_user_id}/tools/{tool_name}/policies",
  input: z.strictObject({ target_user_id: targetField, tool_name: toolNameField }),
  output: subjectName.extend({
    tool_name: z.string(),
    policies: z.array(ruleShape.extend({ in_effect: z.boolean() })).describe("The subject's own."),
    from_above: z
      .array(ruleShape.extend({ ...subjectName.shape, in_effect: z.boolean() }))
      .describe("Those of its groups and the organization."),
  }),
  ...readsPolicies,
  annotations: reads,
  async run(context, { target_user_id, tool_name }) {
    const { type, subject, caller } = await requireSubject(context.rows, context.caller, target_user_id);
    const tool = requireTool(await catalogOf(context), context.caller, tool_name);
    const effective = effectivePolicies(caller, tool.id);
    const rulesOf = ({ parameterPolicies }: typeof subject) =>
      (parameterPolicies.get(tool.id) ?? []).map((one) => ({
        ...describeRule(one),
        in_effect: effective.includes(one),
      }));
    const from_above = subjectsOf(caller)
      .filter(({ id }) => id !== subject.id)
      .flatMap((above) => {
        const subject_type: SubjectType = above === caller.organization ? "organization" : "group";
        return rulesOf(above).map((rule) => ({
          ...rule,
          subject_id: above.id,
          subject_type,
          subject_name: above.name,
        }));
      });
    const named = { subject_id: subject.id, subject_type: type, subject_name: subject.name };
    return { ...named, tool_name, policies: rulesOf(subject), from_above };
  },
});

export const setToolParameterPolicy = defineOperation({
  name: "set_tool_parameter_policy",
  group: "permissions",
  description:
    "Limit or set one argument of one tool for a member, from their next call. " +
    "It replaces their policy of the same type on that field; different types hold together. " +
    "If it binds you too, only an owner can loosen it.",
  route: "PUT /users/{target_user_id}/tools/{tool_name}/policies",
  input: z.strictObject({ target_user_id: targetField, ...draftFields, expected: expectedField }),
  output: savedShape,
  ...managesPolicies,
  run: (context, { target_user_id, ...draft }) => savePolicies(context, target_user_id, [draft]),
});

export const setParameterPolicies = defineOperation({
  name: "set_parameter_policies",
  description: "Set several parameter policies for one subject, all or nothing.",
  route: "POST /users/{target_user_id}/parameter-policies",
  input: z.strictObject({ target_user_id: targetField, policies: draftsField.min(1) }),
  output: savedShape,
  ...managesPolicies,
  run: (context, { target_user_id, policies }) => savePolicies(context, target_user_id, policies),
});

export const deleteToolParameterPolicy = defineOperation({
  name: "delete_tool_parameter_policy",
  group: "permissions",
  description: "Remove a member's policies on one argument of one tool. Whether they may run the tool stays as it is.",
  route: "DELETE /users/{target_user_id}/tools/{tool_name}/policies",
  input: z.strictObject({
    target_user_id: targetField,
    tool_name: toolNameField,
    field_name: fieldNameField,
    policy_type: policyTypeField.optional().describe("Only this type. Without it, every type on the field."),
    expected: expectedField,
  }),
  output: z.object({ deleted: z.array(ruleShape) }),
  ...managesPolicies,
  run: (context, { target_user_id, ...deletion }) => deletePolicies(context, target_user_id, deletion),
});

export const listParameterPolicies = defineOperation({
  name: "list_parameter_policies",
  description: "List the organization's parameter policies, by tool and field.",
  route: "GET /parameter-policies",
  input: z.strictObject({
    subject_id: targetField.optional(),
    query: lineField(200).toLowerCase().default("").describe("Part of a tool's name."),
    ...pageFields(50, 200),
  }),
  output: z.object({
    policies: z.array(
      toolRuleShape.extend({
        ...subjectName.shape,
        policy_id: z.string(),
        inherited: z.boolean().describe("Copied from whoever created the member."),
        created_at: z.string(),
      }),
    ),
    subject_name: z.string().optional().describe("Of the subject_id that was asked for."),
    ...pageSummary,
  }),
  ...readsPolicies,
  annotations: reads,
  async run({ rows, caller }, input) {
    const asked = input.subject_id ? await requireSubject(rows, caller, input.subject_id) : undefined;
    const where = { subjectId: input.subject_id, tool: input.query ? { name: containing(input.query) } : undefined };
    const found = await rows.parameterPolicy.findMany({
      where,
      include: { tool: { select: { name: true } } },
      orderBy: [{ tool: { name: "asc" } }, { field: "asc" }, { id: "asc" }],
      skip: input.offset,
      take: input.limit,
    });
    const subjects = await nameSubjects(
      rows,
      caller,
      found.map(({ subjectId }) => subjectId),
    );
    const policies = found.flatMap(({ id, subjectId, tool, field, type, value, inherited, createdAt }) => {
      const subject = subjects.get(subjectId);
      const rule = describeRule({ field, type: type as PolicyType, value: parseJson(value, Infinity) as JsonObject });
      const created_at = createdAt.toISOString();
      return subject ? { policy_id: id, ...subject, tool_name: tool.name, ...rule, inherited, created_at } : [];
    });
    return {
      policies,
      subject_name: asked?.subject.name,
      ...summarizePage(await rows.parameterPolicy.count({ where }), input),
    };
  },
});
