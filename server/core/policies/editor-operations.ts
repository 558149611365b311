import { setImmediate as yieldToCalls } from "node:timers/promises";
import { z } from "zod";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import { targetField } from "../access/fields";
import { requireSubject } from "../access/subjects";
import { catalogOf, requireTool } from "../catalog/lookup";
import { toolDescriber, toolRow } from "../catalog/tool-row";
import {
  jsonObjectField,
  lineField,
  orJsonText,
  pageFields,
  pageOf,
  pageSummary,
  summarizePage,
  toolNameField,
} from "../operations/fields";
import { defineOperation, reads } from "../operations/operation";
import { reviewDrafts } from "./contradictions";
import { requireDraft, withDrafts } from "./drafts";
import { appliedShape, draftsField, fieldNameField, policyTypeField, readsPolicies } from "./fields";
import { schemaFor } from "./guarded-tool";
import { jsonKinds } from "./schema-field";
import { findSiblings } from "./sibling-fields";
import { fittingTypes, listFields, requireField } from "./tool-fields";
import { tryCall } from "./try-call";

const kinds = z.array(z.enum(jsonKinds));

export const listPolicyTools = defineOperation({
  name: "list_policy_tools",
  description: "Find a tool to set a parameter policy on, whether or not you may use it yourself.",
  route: "GET /parameter-policies/tools",
  input: z.strictObject({
    query: lineField(200).toLowerCase().default("").describe("Words in the tool's name."),
    ...pageFields(20, 200),
  }),
  output: z.object({ tools: z.array(toolRow), ...pageSummary }),
  ...readsPolicies,
  annotations: reads,
  async run(context, input) {
    const words = input.query.split(" ");
    const found = [...(await catalogOf(context)).tools.values()].filter(({ name }) =>
      words.every((word) => name.includes(word)),
    );
    return { tools: pageOf(found, input).map(await toolDescriber(context)), ...summarizePage(found.length, input) };
  },
});

export const listPolicyFields = defineOperation({
  name: "list_policy_fields",
  description: "List a tool's fields, nested ones too, each with the parameter policy types that fit it.",
  route: "GET /tools/{tool_name}/policy-fields",
  input: z.strictObject({ tool_name: toolNameField }),
  output: z.object({
    fields: z.array(
      z.object({
        field_name: z.string(),
        description: z.string().optional(),
        kinds,
        element_kinds: kinds.describe("Of a list's items; otherwise the same as kinds."),
        choices: z.array(z.custom<Json>()).optional(),
        policy_types: z.array(policyTypeField),
      }),
    ),
    is_complete: z
      .boolean()
      .describe("False for a very large or recursive schema. A deeper path still takes a policy."),
  }),
  ...readsPolicies,
  annotations: reads,
  async run(context, { tool_name }) {
    const tool = requireTool(await catalogOf(context), context.caller, tool_name);
    const { fields, isComplete } = listFields(tool.inputSchema);
    const described = fields.map((found) => {
      const { field } = found;
      const description = field.keyword("description");
      return {
        field_name: found.name,
        description: typeof description === "string" ? description : undefined,
        kinds: field.kinds,
        element_kinds: field.element.kinds,
        choices: field.element.choices,
        policy_types: fittingTypes(found),
      };
    });
    return { fields: described, is_complete: isComplete };
  },
});

export const previewParameterPolicies = defineOperation({
  name: "preview_parameter_policies",
  description:
    "See a tool's schema as a subject would under draft policies, and try arguments. Nothing is saved or run.",
  route: "POST /users/{target_user_id}/tools/{tool_name}/policies/preview",
  input: z.strictObject({
    target_user_id: targetField,
    tool_name: toolNameField,
    policies: draftsField.default([]),
    arguments: orJsonText(jsonObjectField).optional(),
  }),
  output: z.object({
    inputSchema: jsonObjectField,
    warnings: z.array(z.string()),
    trial: z
      .object({
        arguments: jsonObjectField.optional().describe("As the service would get them."),
        policies_applied: z.array(appliedShape).optional(),
        refusal: z.custom<ErrorBody>().optional(),
      })
      .optional(),
  }),
  ...readsPolicies,
  annotations: reads,
  async run(context, input) {
    const { caller, rows } = context;
    const found = await requireSubject(rows, caller, input.target_user_id);
    const catalog = await catalogOf(context);
    const tool = requireTool(catalog, caller, input.tool_name);
    const drafts = input.policies.map((draft) => requireDraft(catalog, caller, draft));
    const warnings = await reviewDrafts(rows, found, drafts);
    const drafted = withDrafts(found.caller, found.subject.id, drafts);
    const outcome = input.arguments && tryCall(drafted, tool, input.arguments);
    const trial =
      outcome instanceof ToolgateError
        ? { refusal: outcome.toJSON() }
        : outcome && { arguments: outcome.args, policies_applied: outcome.applied };
    return { inputSchema: schemaFor(drafted, tool), warnings, trial };
  },
});

const maxSiblings = 50;

export const suggestPolicySiblings = defineOperation({
  name: "suggest_policy_siblings",
  description: "For a domain rule on one field, find the like fields of that tool and of its service's other writes.",
  route: "GET /users/{target_user_id}/tools/{tool_name}/policies/siblings",
  input: z.strictObject({ target_user_id: targetField, tool_name: toolNameField, field_name: fieldNameField }),
  output: z.object({
    siblings: z.array(
      z.object({
        tool_name: z.string(),
        field_name: z.string(),
        current: z.array(jsonObjectField).describe("The subject's domain rules there now, which a new one replaces."),
      }),
    ),
    total: z.int(),
    has_more: z.boolean(),
  }),
  ...readsPolicies,
  annotations: reads,
  async run(context, input) {
    const { subject } = await requireSubject(context.rows, context.caller, input.target_user_id);
    const tool = requireTool(await catalogOf(context), context.caller, input.tool_name);
    const guarded = requireField(tool, input.field_name);
    const found = [];
    for (const candidate of [
      tool,
      ...tool.service.tools.filter((other) => other !== tool && other.effect === "write"),
    ]) {
      const policies = subject.parameterPolicies.get(candidate.id) ?? [];
      for (const name of findSiblings(guarded, candidate.inputSchema)) {
        if (candidate === tool && name === guarded.name) continue;
        const current = policies.filter(({ field, type }) => field === name && type === "domain_allowlist");
        found.push({ tool_name: candidate.name, field_name: name, current: current.map(({ value }) => value) });
      }
      await yieldToCalls();
    }
    return { siblings: found.slice(0, maxSiblings), total: found.length, has_more: found.length > maxSiblings };
  },
});
