import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument, invalidArguments, type Issue } from "@/server/platform/invalid-arguments";
import type { Json } from "@/server/platform/json";
import type { Guarded } from "../../access/escalation-guard";
import type { FoundSubject } from "../../access/subjects";
import type { CatalogTool } from "../../catalog/catalog";
import { requireService, requireTool } from "../../catalog/lookup";
import { notRemoved } from "../../identity/load-callers";
import { idField, labelField, serviceNameField, toolNameField } from "../../operations/fields";
import { requireDraft } from "../../policies/drafts";
import { fieldNameField } from "../../policies/fields";
import { listedValues } from "../../policies/parameter-policy";
import { fittingTypes, requireField, type ToolField } from "../../policies/tool-fields";
import { consentLimits } from "../limits";
import { policyOf } from "./conditions";
import { coveredCalls, demands, operators, type Condition, type ConsentRule, type Operator } from "./consent-rule";

export const conditionField = z.strictObject({
  field: fieldNameField,
  operator: z.enum(operators),
  value: z
    .custom<Json>((value) => value !== undefined, "is required")
    .describe("A list for one_of, not_one_of and outside_domains. Else one value, number or pattern."),
  if_omitted: z.boolean().default(true).describe("Whether it holds for a call that leaves the field out."),
});

export const ruleFields = z.strictObject({
  name: labelField.describe("Callers and approvers see it."),
  service: serviceNameField.optional().describe("For all of a service's tools."),
  tool_name: toolNameField.optional().describe("For one tool."),
  calls: z.enum(coveredCalls).optional().describe("The default is writes for a service, and all for a tool."),
  conditions: z
    .array(conditionField)
    .max(consentLimits.conditionsPerRule)
    .default([])
    .describe("On a tool's final arguments. All must hold."),
  demand: z.enum(demands),
  approver_ids: z
    .array(idField)
    .max(consentLimits.approversPerRule)
    .default([])
    .describe("People and groups. With none, whoever has approvals:Decide."),
  allow_self_approval: z.boolean().default(false),
  expires_after_minutes: z
    .int()
    .min(1)
    .max(consentLimits.maxApprovalMinutes)
    .default(consentLimits.defaultApprovalMinutes)
    .describe("How long a call waits for its decision, and then for its run."),
});

export function fittingOperators(field: ToolField): Operator[] {
  const types = fittingTypes(field);
  return operators.filter((operator) =>
    types.includes(policyOf({ field: field.name, operator, value: null, if_omitted: true }).type),
  );
}

type Facts = Pick<Guarded, "catalog" | "author">;

/** It passes the checks of the parameter policy that it is judged by. */
function checkCondition({ catalog, author }: Facts, tool: CatalogTool, sent: Condition, index: number): Condition {
  try {
    const found = requireField(tool, sent.field);
    const fitting = fittingOperators(found);
    if (!fitting.includes(sent.operator)) {
      const choice = fitting.length > 0 ? `takes ${fitting.join(", ")}` : "takes none. Name a field inside it";
      throw invalidArgument("operator", `can't be ${sent.operator} for \`${found.name}\`, which ${choice}`);
    }
    if (sent.value === null && sent.operator !== "equals") throw invalidArgument("value", "must not be null");
    const { type, value } = policyOf(sent);
    const input = { tool_name: tool.name, field_name: sent.field, policy_type: type, policy_value: value };
    const draft = requireDraft(catalog, author, input);
    return { ...sent, field: draft.field, value: type === "domain_allowlist" ? listedValues(draft) : sent.value };
  } catch (error) {
    if (!(error instanceof ToolgateError) || error.code !== "INVALID_ARGUMENTS") throw error;
    const placeOf = (path: string) => (path === "field_name" ? "field" : path === "operator" ? path : "value");
    const issues = error.details.issues as Issue[];
    throw invalidArguments(issues.map((one) => ({ ...one, path: `conditions.${index}.${placeOf(one.path)}` })));
  }
}

async function checkApprovers({ rows }: Guarded, ids: string[]): Promise<void> {
  const query = { where: { id: { in: ids } }, select: { id: true } };
  const people = await rows.member.findMany({ ...query, where: { ...query.where, kind: "person", ...notRemoved } });
  const known = [...people, ...(await rows.group.findMany(query))];
  const unknown = ids.find((id) => !known.some((one) => one.id === id));
  if (unknown)
    throw new ToolgateError("NOT_FOUND", `No person or group has the id \`${unknown}\`. An agent can't approve.`);
}

/** `count` is how many rules the subject would have. */
export function requireRoomForRules(subjectName: string, count: number): void {
  if (count <= consentLimits.rulesPerSubject) return;
  const problem = `${subjectName} can have ${consentLimits.rulesPerSubject} consent rules, the limit.`;
  throw new ToolgateError("CONFLICT", `${problem} Delete one, or cover a whole service with one.`);
}

export async function draftRule(guarded: Guarded, found: FoundSubject, input: z.output<typeof ruleFields>) {
  await checkApprovers(guarded, input.approver_ids);
  return fitRule(guarded, found, input);
}

/** A rule that fits its target, in the form in which it is stored. Its approvers have been checked. */
export function fitRule(
  guarded: Facts,
  { type, subject }: { type: FoundSubject["type"]; subject: { id: string } },
  { name, service: serviceName, tool_name, ...sent }: z.output<typeof ruleFields>,
): Pick<ConsentRule, "name" | "serviceId" | "toolId" | "terms"> {
  const { catalog, author } = guarded;
  const approver_ids = [...new Set(sent.approver_ids)];
  if (!tool_name && !serviceName) throw invalidArgument("", "needs a `service` or a `tool_name`");
  const tool = tool_name ? requireTool(catalog, author, tool_name) : undefined;
  const service = tool?.service ?? requireService(catalog, author, serviceName as string);
  if (serviceName && serviceName !== service.name)
    throw invalidArgument("service", `must be left out, or be \`${service.name}\`, the service of that tool`);
  if (!tool && sent.conditions.length > 0)
    throw invalidArgument("conditions", "need a `tool_name`, since each tool has its own arguments");
  if (tool?.effect === "read" && sent.calls === "writes")
    throw invalidArgument("calls", `must be all, since \`${tool.name}\` only reads`);

  if (sent.demand === "confirmation" && (approver_ids.length > 0 || sent.allow_self_approval))
    throw invalidArgument("demand", "must be approval for a rule with approvers: a confirmation comes from the caller");
  if (type === "member" && approver_ids.join() === subject.id && !sent.allow_self_approval)
    throw invalidArgument("approver_ids", "must name someone besides the member whose calls need the approval");

  const conditions = tool ? sent.conditions.map((one, index) => checkCondition(guarded, tool, one, index)) : [];
  const { demand, allow_self_approval, expires_after_minutes, calls = tool ? "all" : "writes" } = sent;
  const terms = { calls, conditions, demand, approver_ids, allow_self_approval, expires_after_minutes };
  return { name, serviceId: service.id, toolId: tool?.id ?? null, terms };
}
