import { newId } from "@/server/platform/ids";
import type { ConsentRule } from "../../consent/rules/consent-rule";
import { fitRule, requireRoomForRules } from "../../consent/rules/draft-rule";
import { addRule, deleteConsentRules, replaceRule } from "../../consent/rules/stored-rules";
import { describeConsentRule, type ConsentDraft } from "../export/describe-rules";
import { nameKey, type ConsentEntry } from "../file-schema";
import type { Path } from "../file/faults";
import type { Outcome } from "./outcome";
import { fault, isSameJson, type Plan } from "./plan";
import type { Roll, RuledSubject } from "./roll";

/** A rule is known by its name and its target, and namesakes are matched in their order. It takes its match out of `stored`. */
function readRule(
  plan: Plan,
  ruled: RuledSubject,
  entry: ConsentEntry,
  stored: ConsentRule[],
  roll: Roll,
  outcome: Outcome,
) {
  const { tool: tool_name, approvers, approver_groups, lost_approvers, inherited, ...sent } = entry;
  const tool = tool_name === undefined ? undefined : outcome.requireTool(tool_name);
  if (!tool && !sent.service) throw fault("It needs a `service` or a `tool`.");
  const service = tool?.service ?? outcome.requireService(sent.service ?? "");
  const target = { name: sent.name, serviceId: service.id, toolId: tool?.id ?? null };
  const index = stored.findIndex(
    (rule) =>
      nameKey(rule.name) === nameKey(target.name) &&
      rule.serviceId === target.serviceId &&
      rule.toolId === target.toolId,
  );
  const [old] = index < 0 ? [] : stored.splice(index, 1);

  const people = approvers.map((name) => roll.members.require(name));
  if (people.some(({ kind }) => kind === "agent")) throw fault("An agent can't approve.");
  const approver_ids = [...people, ...approver_groups.map((name) => roll.groups.require(name))].map(({ id }) => id);
  if (lost_approvers) approver_ids.push(newId());
  const { calls = tool ? "all" : "writes", conditions, demand, allow_self_approval, expires_after_minutes } = sent;
  const terms = { calls, conditions, demand, approver_ids, allow_self_approval, expires_after_minutes };
  const describe = (rule: ConsentDraft) => describeConsentRule(rule, roll.names);
  // One that is here stays, even if its tool has changed under it.
  if (old && isSameJson(describe(old), describe({ ...target, terms, inherited }))) return { old, draft: old };
  const facts = { catalog: outcome, author: plan.snapshot.author };
  return { old, draft: { ...fitRule(facts, ruled, { ...sent, tool_name, approver_ids }), inherited } };
}

/** Answers whether any changes. */
export async function planConsentRules(
  plan: Plan,
  ruled: RuledSubject,
  roll: Roll,
  outcome: Outcome,
  nextId: () => string,
) {
  const { subject, label, entry, path } = ruled;
  const { names } = roll;
  // The rules of what the plan deletes go with it.
  const stored = subject.consentRules.filter(({ serviceId, toolId }) =>
    toolId
      ? outcome.tools.has(names.tools.get(toolId)?.name ?? "")
      : outcome.services.has(names.services.get(serviceId) ?? ""),
  );
  const owner = { subjectId: subject.id, organizationId: plan.snapshot.author.organization.id };
  const storedCount = stored.length;
  const changes: { old?: ConsentRule; draft?: ConsentDraft }[] = [];
  const note = (name: string, at: Path, old?: ConsentRule, draft?: ConsentDraft) => {
    const [before, after] = [old, draft].map(
      (rule) => rule && { ...describeConsentRule(rule, names), name: undefined },
    );
    const item = {
      type: "consent_rule",
      name,
      subject: label,
      path: at,
      needs: "tool-permissions:ManageOthers",
    } as const;
    if (plan.note({ ...item, before, after })) changes.push({ old, draft });
  };
  for (const [index, one] of entry.consent_rules?.entries() ?? []) {
    const at = [...path, "consent_rules", index];
    const read = await plan.attempt(at, () => readRule(plan, ruled, one, stored, roll, outcome));
    if (read) note(one.name, at, read.old, read.draft);
  }
  for (const old of stored) note(old.name, path, old);

  for (const { old, draft } of changes) {
    if (old)
      plan.write("rules", (guarded) =>
        draft ? replaceRule(guarded, old, draft) : deleteConsentRules(guarded, { id: old.id }),
      );
    else if (draft) plan.write("rules", (guarded) => addRule(guarded, { ...draft, ...owner }, nextId()));
  }
  const count = changes.reduce((sum, { old, draft }) => sum + Number(!old) - Number(!draft), storedCount);
  if (count > storedCount) await plan.attempt([...path, "consent_rules"], () => requireRoomForRules(label, count));
  return changes.length > 0;
}
