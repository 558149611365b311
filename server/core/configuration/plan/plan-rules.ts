import { ToolgateError } from "@/server/platform/errors";
import { targetIdOf, writeAccessRules, type RuleChange } from "../../access/access-rules";
import { requireMayAttach, writeAttachments, type AttachmentChange } from "../../access/action-policies";
import { requireNoOwnerAmong } from "../../access/subjects";
import type { Names } from "../export/describe-rules";
import type { Path } from "../file/faults";
import type { Outcome } from "./outcome";
import { fault, orderedIds, type Plan } from "./plan";
import { planConsentRules } from "./plan-consent-rules";
import { planParameterPolicies } from "./plan-parameter-policies";
import type { Roll, RuledSubject } from "./roll";

const accessLists = ["allow_services", "allow_tools", "deny_services", "deny_tools"] as const;
const attachmentLists = { grant: "management_policies", cap: "caps" } as const;

async function planAccess(plan: Plan, { subject, label, entry, path }: RuledSubject, outcome: Outcome, names: Names) {
  const wanted = new Map<string, RuleChange & { path: Path }>();
  const targetOf = (name: string, isTool: boolean) => {
    const tool = isTool ? outcome.requireTool(name) : undefined;
    return { tool, service: tool?.service ?? outcome.requireService(name), subjectId: subject.id };
  };
  for (const list of accessLists) {
    for (const [index, name] of entry[list]?.entries() ?? []) {
      const at = [...path, list, index];
      await plan.attempt(at, () => {
        const { tool, service, subjectId } = targetOf(name, list.endsWith("tools"));
        const [id, enabled] = [targetIdOf({ tool, service }), list.startsWith("allow")];
        if (wanted.get(id)?.enabled === !enabled) throw fault(`\`${name}\` is both allowed and denied. Keep one.`);
        wanted.set(id, { tool, service, subjectId, enabled, current: subject.accessRules.get(id) ?? null, path: at });
      });
    }
  }
  for (const [id, current] of subject.accessRules) {
    const [toolName = "", serviceName = ""] = [names.tools.get(id)?.name, names.services.get(id)];
    // The rules of what the plan deletes go with it.
    if (wanted.has(id) || !(outcome.tools.has(toolName) || outcome.services.has(serviceName))) continue;
    wanted.set(id, { ...targetOf(toolName || serviceName, toolName !== ""), enabled: null, current, path });
  }
  const side = (enabled: boolean | null) => (enabled === null ? undefined : { access: enabled ? "allow" : "deny" });
  const differing = [...wanted.values()].filter(({ current, enabled }) => current !== enabled);
  return differing.filter(({ tool, service, current, enabled, path: at }) =>
    plan.note({
      ...{ type: tool ? "tool_rule" : "service_rule", name: (tool ?? service).name, subject: label, path: at },
      ...{ needs: "tool-permissions:ManageOthers", before: side(current), after: side(enabled) },
    }),
  );
}

async function planAttachments(plan: Plan, { type, subject, label, entry, path }: RuledSubject, roll: Roll) {
  const changes: AttachmentChange[] = [];
  for (const use of ["grant", "cap"] as const) {
    const [list, stored] = [attachmentLists[use], use === "cap" ? subject.caps : subject.grants];
    const wanted = new Map<string, AttachmentChange["policy"]>();
    for (const [index, name] of entry[list]?.entries() ?? []) {
      const policy = await plan.attempt([...path, list, index], () => roll.policies.require(name));
      if (policy) wanted.set(policy.id, policy);
    }
    const detached = stored.filter(({ id }) => !wanted.delete(id) && !roll.deletedPolicyIds.has(id));
    for (const policy of [...wanted.values(), ...detached.sort((a, b) => (a.id < b.id ? -1 : 1))]) {
      const attached = wanted.has(policy.id);
      const item = { type: "attachment", name: policy.name, subject: label, path: [...path, list] } as const;
      if (!plan.note({ ...item, needs: "policies:Manage", [attached ? "after" : "before"]: { use } })) continue;
      await plan.attempt(item.path, () => requireMayAttach(plan.snapshot.author, type, use));
      changes.push({ subjectId: subject.id, policy, use, attached });
    }
  }
  return changes;
}

/** Finds whose entries those are by halving, since a query for each subject would be thousands. */
async function refuseOwnersAmong(plan: Plan, subjects: RuledSubject[]): Promise<void> {
  try {
    await requireNoOwnerAmong(
      plan.context.rows,
      plan.snapshot.author,
      subjects.map(({ subject }) => subject.id),
    );
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    if (subjects.length === 1) {
      plan.refuse(subjects[0]?.path ?? [], error);
      return;
    }
    const half = Math.ceil(subjects.length / 2);
    await refuseOwnersAmong(plan, subjects.slice(0, half));
    await refuseOwnersAmong(plan, subjects.slice(half));
  }
}

export async function planRules(plan: Plan, roll: Roll, outcome: Outcome): Promise<void> {
  const { names, ruled: subjects } = roll;
  names.tools = outcome.toolsById;
  for (const { id, name } of outcome.services.values()) names.services.set(id, name);
  const nextId = orderedIds(subjects.reduce((sum, { entry }) => sum + (entry.consent_rules?.length ?? 0), 0));
  const [access, attachments] = [[] as RuleChange[][], [] as AttachmentChange[][]];
  const changed = new Set<RuledSubject>();
  for (const ruled of subjects) {
    await plan.takeTurns();
    const [rules, attached] = [await planAccess(plan, ruled, outcome, names), await planAttachments(plan, ruled, roll)];
    access.push(rules);
    attachments.push(attached);
    if ((await planConsentRules(plan, ruled, roll, outcome, nextId)) || rules.length + attached.length > 0)
      changed.add(ruled);
  }
  for (const ruled of await planParameterPolicies(plan, roll, outcome)) changed.add(ruled);
  await refuseOwnersAmong(plan, [...changed]);
  plan.write("rules", (guarded) => writeAccessRules(guarded, guarded.author.organization.id, access.flat()));
  plan.write("rules", (guarded) => writeAttachments(guarded, attachments.flat()));
}
