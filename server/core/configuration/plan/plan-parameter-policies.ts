import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../../catalog/catalog";
import { reviewDraftsAmong } from "../../policies/contradictions";
import { requireDraft, type Draft } from "../../policies/drafts";
import type { PolicyRule } from "../../policies/parameter-policy";
import { requireOwnerForCommonValues } from "../../policies/save-policies";
import { writePolicies, type PolicyChange } from "../../policies/write-policies";
import { describePolicy } from "../export/describe-rules";
import type { PolicyEntry } from "../file-schema";
import type { Outcome } from "./outcome";
import { fault, isSameJson, type Plan } from "./plan";
import { PolicyState, type Slot, type Wanted } from "./policy-state";
import type { Roll, RuledSubject } from "./roll";

function readEntry(plan: Plan, { subject }: RuledSubject, entry: PolicyEntry, outcome: Outcome): Draft {
  const { tool: name, field, type, inherited: _inherited, ...given } = entry;
  const [tool, value] = [outcome.requireTool(name), given as JsonObject];
  const isHere = (own: PolicyRule) => own.field === field && own.type === type && isSameJson(own.value, value);
  // One that is here stays, even if its tool has changed under it.
  if (subject.parameterPolicies.get(tool.id)?.some(isHere)) return { tool, field, type, value };
  return requireDraft(outcome, plan.snapshot.author, {
    tool_name: name,
    field_name: field,
    policy_type: type,
    policy_value: value,
  });
}

async function slotsOf(plan: Plan, ruled: RuledSubject, outcome: Outcome): Promise<Slot[]> {
  const slots = new Map<string, Slot>();
  const slotOf = (tool: CatalogTool, { field, type }: PolicyRule) => {
    const key = `${tool.id} ${type} ${field}`;
    if (!slots.has(key)) slots.set(key, { tool, stored: [], wanted: [] });
    return slots.get(key) as Slot;
  };
  for (const [position, entry] of ruled.entry.parameter_policies?.entries() ?? []) {
    const path = [...ruled.path, "parameter_policies", position];
    await plan.attempt(path, () => {
      const draft = readEntry(plan, ruled, entry, outcome);
      const { wanted } = slotOf(draft.tool, draft);
      if (!entry.inherited && wanted.some(({ inherited }) => !inherited))
        throw fault("Two of the policies have the same tool, field and type. Keep one.");
      wanted.push({ ...draft, inherited: entry.inherited, path, position });
    });
  }
  for (const [toolId, policies] of ruled.subject.parameterPolicies) {
    const tool = outcome.tools.get(outcome.toolsById.get(toolId)?.name ?? "");
    if (tool) for (const policy of policies) slotOf(tool, policy).stored.push(policy);
  }
  return [...slots.values()];
}

/** Answers the slots that change. */
function noteSlots(plan: Plan, { label, path }: RuledSubject, slots: Slot[]): Slot[] {
  const side = (values: object[]) => (values.length > 1 ? { policies: values } : values[0]);
  return slots.filter(({ tool, stored, wanted }) => {
    const { field, type } = (wanted[0] ?? stored[0]) as PolicyRule;
    return plan.note({
      ...{ type: "parameter_policy", name: `${tool.name} ${field} ${type}`, subject: label },
      ...{ path: wanted[0]?.path ?? path, needs: "tool-permissions:ManageOthers" },
      before: side(stored.map((policy) => describePolicy(policy, plan.snapshot.inheritedPolicyIds.has(policy.id)))),
      after: side(wanted.map((policy) => describePolicy(policy, policy.inherited))),
    });
  });
}

/** New policies are written in the file's order. */
function changesOf(subjectId: string, slots: Slot[]): PolicyChange[] {
  const removals = slots.flatMap(({ tool, stored, wanted }) =>
    stored.slice(wanted.length).map((before) => ({ subjectId, tool, before })),
  );
  const additions = slots.flatMap(({ tool, stored, wanted }) =>
    wanted.map((after, index) => ({ subjectId, tool, before: stored[index], after })),
  );
  return [...removals, ...additions.sort((a, b) => a.after.position - b.after.position)];
}

/**
 * Where only the subject has policies on a tool, a contradiction is refused. Beside other subjects' it is a warning:
 * single operations leave those too, by a later policy or a join, and such a configuration must be one that can be
 * copied. It can only get a call refused.
 */
async function review(plan: Plan, ruled: RuledSubject, slots: Slot[], state: PolicyState): Promise<void> {
  const written = slots.flatMap(({ stored, wanted }) => [...stored, ...wanted]);
  await plan.attempt(ruled.path, () => requireOwnerForCommonValues(plan.snapshot.author, ruled, written));
  const byTool = new Map<CatalogTool, Wanted[]>();
  for (const { tool, wanted } of slots)
    byTool.set(tool, [...(byTool.get(tool) ?? []), ...wanted.filter(({ inherited }) => !inherited)]);
  for (const [tool, drafts] of byTool) {
    if (!drafts[0]) continue;
    await plan.attempt(drafts[0].path, async () => {
      const { found, isAlone, membersUnder } = state.without(ruled, tool.id, drafts);
      if (isAlone) await reviewDraftsAmong(found, drafts, () => []);
      const warnings = await reviewDraftsAmong(found, drafts, membersUnder).catch((error: unknown) => {
        if (!(error instanceof ToolgateError)) throw error;
        return [`For ${ruled.label}, ${error.message}`];
      });
      for (const warning of warnings) plan.warnings.add(warning);
    });
  }
}

/** Answers the subjects whose policies change. */
export async function planParameterPolicies(plan: Plan, roll: Roll, outcome: Outcome) {
  const state = new PolicyState(plan.snapshot, roll.joinedGroups);
  const changing: { ruled: RuledSubject; slots: Slot[] }[] = [];
  for (const ruled of roll.ruled) {
    await plan.takeTurns();
    const slots = noteSlots(plan, ruled, await slotsOf(plan, ruled, outcome));
    if (slots.length > 0) changing.push({ ruled, slots });
    for (const slot of slots) state.replace(ruled.subject, slot);
  }
  for (const { ruled, slots } of changing) await review(plan, ruled, slots, state);
  const changes = changing.flatMap(({ ruled, slots }) => changesOf(ruled.subject.id, slots));
  plan.write("rules", (guarded) => writePolicies(guarded, changes));
  return changing.map(({ ruled }) => ruled);
}
