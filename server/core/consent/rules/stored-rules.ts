import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import type { Changing } from "../../audit/change";
import { voidApprovals } from "../approvals/void-approvals";
import { ruleOfRow, type ConsentRule } from "./consent-rule";

// Every change to a rule goes through here, so each is recorded alike.

/** How the history holds a rule. */
async function recorded({ rows }: Changing, { name, serviceId, toolId, terms }: ConsentRule) {
  const select = { name: true };
  const service = await rows.service.findUnique({ where: { id: serviceId }, select });
  const tool = toolId ? await rows.tool.findUnique({ where: { id: toolId }, select }) : null;
  return { name, service: service?.name, tool_name: tool?.name, ...terms };
}

/** Their approvers were named under terms that no longer hold. */
const voidApprovalsUnder = (changing: Changing, { id }: ConsentRule) =>
  voidApprovals(changing, { requirements: { contains: id } }, "Its rule was changed or deleted.");

export async function addRule(
  changing: Changing,
  draft: Omit<ConsentRule, "id" | "version">,
  id = newId(),
): Promise<ConsentRule> {
  const rule = { ...draft, id, version: 1 };
  await changing.rows.consentRule.create({ data: { ...rule, terms: stringifyJson(rule.terms) } });
  const after = await recorded(changing, rule);
  changing.record({ type: "consent_rule", subjectId: rule.subjectId, targetId: rule.id, after });
  return rule;
}

export async function replaceRule(changing: Changing, old: ConsentRule, edit: Partial<ConsentRule>) {
  const rule = { ...old, ...edit, version: old.version + 1 };
  const [before, after] = [await recorded(changing, old), await recorded(changing, rule)];
  if (stringifyJson(before) === stringifyJson(after)) return old;
  await changing.rows.consentRule.update({
    where: { id: old.id },
    data: { ...rule, terms: stringifyJson(rule.terms) },
  });
  changing.record({ type: "consent_rule", subjectId: rule.subjectId, targetId: rule.id, before, after });
  await voidApprovalsUnder(changing, old);
  return rule;
}

/** One rule, or those of a member, a group or a tool that is going away. */
export async function deleteConsentRules(
  changing: Changing,
  where: { id: string } | { subjectId: string } | { toolId: string },
): Promise<void> {
  for (const rule of (await changing.rows.consentRule.findMany({ where })).map(ruleOfRow)) {
    const before = await recorded(changing, rule);
    changing.record({ type: "consent_rule", subjectId: rule.subjectId, targetId: rule.id, before });
    await voidApprovalsUnder(changing, rule);
  }
  await changing.rows.consentRule.deleteMany({ where });
}
