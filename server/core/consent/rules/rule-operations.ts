import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Guarded } from "../../access/escalation-guard";
import {
  nameSubjects,
  requireManageableSubject,
  requireSubject,
  subjectIdField,
  subjectName,
} from "../../access/subjects";
import { catalogOf, requireTool } from "../../catalog/lookup";
import { idField, pageFields, pageSummary, summarizePage, toolNameField } from "../../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../../operations/operation";
import { parsePath } from "../../policies/field-path";
import { SchemaField } from "../../policies/schema-field";
import { listFields } from "../../policies/tool-fields";
import { describeConditions } from "./conditions";
import { coveredCalls, demands, operators, ruleOfRow, type ConsentRule } from "./consent-rule";
import { conditionField, draftRule, fittingOperators, requireRoomForRules, ruleFields } from "./draft-rule";
import { addRule, deleteConsentRules, replaceRule } from "./stored-rules";

const readsRules = { scope: "admin", action: "tool-permissions:Read", annotations: reads } as const;
const managesRules = { scope: "admin", action: "tool-permissions:ManageOthers" } as const;
const named = z.strictObject({ rule_id: idField });

const ruleShape = subjectName.extend({
  rule_id: z.string(),
  name: z.string(),
  service: z.string(),
  tool_name: z.string().nullable(),
  calls: z.enum(coveredCalls),
  conditions: z.array(conditionField),
  when: z.string().describe("The conditions in words."),
  demand: z.enum(demands),
  approvers: z.array(subjectName),
  allow_self_approval: z.boolean(),
  expires_after_minutes: z.int(),
  inherited: z.boolean().describe("Copied from whoever created the member."),
  version: z.int(),
  warnings: z.array(z.string()),
});
type DescribedRule = z.output<typeof ruleShape>;

async function describeRules(context: OperationContext, rules: ConsentRule[]): Promise<DescribedRule[]> {
  const catalog = await catalogOf(context);
  const ids = rules.flatMap(({ subjectId, terms }) => [subjectId, ...terms.approver_ids]);
  const names = await nameSubjects(context.rows, context.caller, ids);
  const serviceNames = new Map([...catalog.services.values()].map(({ id, name }) => [id, name]));
  const deleted = (id: string) => ({ subject_id: id, subject_type: "group", subject_name: "A deleted group" }) as const;
  return rules.map(({ id, subjectId, serviceId, toolId, name, inherited, version, terms }) => {
    const tool = catalog.toolsById.get(toolId ?? "");
    const { approver_ids, ...rest } = terms;
    const lost = terms.conditions.filter(
      ({ field }) => tool && !new SchemaField(tool.inputSchema).at(parsePath(field)),
    );
    const warnings = lost.map(({ field }) => `The tool no longer has \`${field}\`, so that condition always holds.`);
    if (approver_ids.some((one) => !names.has(one))) warnings.push("A group of its approvers was deleted.");
    return {
      ...{ rule_id: id, name, ...(names.get(subjectId) ?? deleted(subjectId)) },
      ...{ service: serviceNames.get(serviceId) ?? "", tool_name: tool?.name ?? null, ...rest },
      when: describeConditions(terms.conditions),
      approvers: approver_ids.map((one) => names.get(one) ?? deleted(one)),
      ...{ inherited, version, warnings },
    };
  });
}

const describeRule = async (context: OperationContext, rule: ConsentRule) =>
  (await describeRules(context, [rule]))[0] as DescribedRule;

async function requireRule(rows: ScopedTransaction, id: string): Promise<ConsentRule> {
  const row = await rows.consentRule.findUnique({ where: { id } });
  if (row) return ruleOfRow(row);
  throw new ToolgateError("NOT_FOUND", `No consent rule has the id \`${id}\`. Call list_consent_rules for the ids.`);
}

/** An edit can free only the rule's own subject, and only of consent rules. */
const reachOf = (id: string) => async (guarded: Guarded) => ({
  subjectIds: [(await requireRule(guarded.rows, id)).subjectId],
  only: [],
});

export const listConsentRules = defineOperation({
  name: "list_consent_rules",
  description: "List the rules that demand a confirmation or an approval. For one member's calls, use explain_access.",
  route: "GET /consent-rules",
  input: z.strictObject({ subject_id: subjectIdField.optional(), ...pageFields(50, 200) }),
  output: z.object({ rules: z.array(ruleShape), ...pageSummary }),
  ...readsRules,
  async run(context, input) {
    const { rows, caller } = context;
    if (input.subject_id) await requireSubject(rows, caller, input.subject_id);
    const where = { subjectId: input.subject_id };
    const page = { orderBy: { id: "asc" }, skip: input.offset, take: input.limit } as const;
    const found = await rows.consentRule.findMany({ where, ...page });
    const rules = await describeRules(context, found.map(ruleOfRow));
    return { rules, ...summarizePage(await rows.consentRule.count({ where }), input) };
  },
});

export const getConsentRule = defineOperation({
  name: "get_consent_rule",
  description: "Read one consent rule.",
  route: "GET /consent-rules/{rule_id}",
  input: named,
  output: ruleShape,
  ...readsRules,
  run: async (context, { rule_id }) => describeRule(context, await requireRule(context.rows, rule_id)),
});

export const createConsentRule = defineOperation({
  name: "create_consent_rule",
  description:
    "Demand a confirmation or a person's approval for calls of a service or a tool, from the next call. " +
    "If it binds you too, only an owner can loosen it.",
  route: "POST /consent-rules",
  input: ruleFields.extend({
    subject_id: subjectIdField.optional().describe("A member or a group. The default is the whole organization."),
  }),
  output: ruleShape,
  ...managesRules,
  annotations: adds,
  async run(context, { subject_id, ...input }) {
    const organizationId = context.caller.organization.id;
    const subjectId = subject_id ?? organizationId;
    const rule = await context.change(["access"], async (guarded) => {
      const found = await requireManageableSubject(guarded.rows, guarded.author, subjectId);
      requireRoomForRules(found.subject.name, found.subject.consentRules.length + 1);
      const draft = await draftRule(guarded, found, input);
      return addRule(guarded, { ...draft, organizationId, subjectId, inherited: false });
    });
    return describeRule(context, rule);
  },
});

export const replaceConsentRule = defineOperation({
  name: "replace_consent_rule",
  description: "Replace all of a consent rule but its subject. It voids the approvals that are open under it.",
  route: "PUT /consent-rules/{rule_id}",
  input: ruleFields.extend({
    ...named.shape,
    expected_version: z.int().optional().describe("The version that you last saw. CONFLICT if it has changed since."),
  }),
  output: ruleShape,
  ...managesRules,
  annotations: overwrites,
  async run(context, { rule_id, expected_version, ...input }) {
    const rule = await context.changeRights(reachOf(rule_id), async (guarded) => {
      const old = await requireRule(guarded.rows, rule_id);
      const found = await requireManageableSubject(guarded.rows, guarded.author, old.subjectId);
      if (expected_version !== undefined && expected_version !== old.version)
        throw new ToolgateError("CONFLICT", "Someone else changed this rule meanwhile. Look at it again first.");
      return replaceRule(guarded, old, await draftRule(guarded, found, input));
    });
    return describeRule(context, rule);
  },
});

export const deleteConsentRule = defineOperation({
  name: "delete_consent_rule",
  description: "Delete a consent rule. It voids the approvals that are open under it.",
  route: "DELETE /consent-rules/{rule_id}",
  input: named,
  output: named,
  ...managesRules,
  annotations: overwrites,
  async run(context, { rule_id }) {
    await context.changeRights(reachOf(rule_id), async (guarded) => {
      const { subjectId } = await requireRule(guarded.rows, rule_id);
      await requireManageableSubject(guarded.rows, guarded.author, subjectId);
      await deleteConsentRules(guarded, { id: rule_id });
    });
    return { rule_id };
  },
});

export const listConditionFields = defineOperation({
  name: "list_condition_fields",
  description: "List the arguments of a tool that a consent rule's conditions can test, each with its operators.",
  route: "GET /tools/{tool_name}/condition-fields",
  input: z.strictObject({ tool_name: toolNameField }),
  output: z.object({
    fields: z.array(z.object({ field: z.string(), operators: z.array(z.enum(operators)), is_text: z.boolean() })),
    is_complete: z.boolean().describe("False if the tool has deeper fields, which a condition can name too."),
  }),
  ...readsRules,
  async run(context, { tool_name }) {
    const { fields, isComplete } = listFields(
      requireTool(await catalogOf(context), context.caller, tool_name).inputSchema,
    );
    const described = fields.map((found) => ({
      field: found.name,
      operators: fittingOperators(found),
      is_text: found.field.element.kinds.every((kind) => kind === "string" || kind === "null"),
    }));
    return { fields: described.filter(({ operators }) => operators.length > 0), is_complete: isComplete };
  },
});
