import { parseJson } from "@/server/platform/json";
import type { Changing } from "../audit/change";
import { deleteConsentRules } from "../consent/rules/stored-rules";
import { deleteDefaultsOf } from "../defaults/layers";
import type { RecordedRule } from "./access-rules";

/** For a member or group that is going away. Each deletion is recorded as if it were made alone. */
export async function deleteRulesOf(changing: Changing, subjectId: string): Promise<void> {
  const { rows, record } = changing;
  const where = { subjectId };
  const named = { select: { name: true } };

  const rules = await rows.accessRule.findMany({ where, include: { service: named } });
  const tools = await rows.tool.findMany({
    where: { id: { in: rules.map(({ targetId }) => targetId) } },
    select: { id: true, name: true },
  });
  const toolNames = new Map(tools.map(({ id, name }) => [id, name]));
  for (const { service, serviceId, targetId, enabled } of rules) {
    const before: RecordedRule = { service: service.name, tool: toolNames.get(targetId) ?? null, enabled };
    record({ type: "access_rule", subjectId, targetId: serviceId, before, after: { ...before, enabled: null } });
  }
  await rows.accessRule.deleteMany({ where });

  for (const { tool, toolId, field, type, value } of await rows.parameterPolicy.findMany({
    where,
    include: { tool: named },
  })) {
    const before = {
      tool_name: tool.name,
      field_name: field,
      policy_type: type,
      policy_value: parseJson(value, Infinity),
    };
    record({ type: "parameter_policy", subjectId, targetId: toolId, before });
  }
  await rows.parameterPolicy.deleteMany({ where });
  await deleteConsentRules(changing, where);
  await deleteDefaultsOf(changing, subjectId);
  await deleteAttachments(changing, where);
}

export async function deleteAttachments(
  { rows, record }: Changing,
  where: { subjectId: string } | { policyId: string },
): Promise<void> {
  const include = { policy: { select: { name: true } } };
  for (const { subjectId, policyId, use, policy } of await rows.actionPolicyAttachment.findMany({ where, include }))
    record({ type: "policy_attachment", subjectId, targetId: policyId, before: { policy: policy.name, use } });
  await rows.actionPolicyAttachment.deleteMany({ where });
}
