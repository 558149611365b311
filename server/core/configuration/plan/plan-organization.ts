import { newId } from "@/server/platform/ids";
import { addPolicy, deletePolicy, describePolicy, holdersOf, replacePolicy } from "../../access/action-policies";
import { editOrganization } from "../../identity/organization-operations";
import { nameKey, type ConfigurationFile } from "../file-schema";
import type { Plan } from "./plan";
import type { Roll } from "./roll";

export function planOrganization(plan: Plan, { organization: entry }: ConfigurationFile, roll: Roll): void {
  if (!entry) return;
  const { organization } = plan.snapshot.author;
  const path = ["organization"];
  const { name = organization.name, force_confirmation } = entry;
  const before = { name: organization.name, force_confirmation: organization.forceConfirmation };
  if (plan.note({ type: "organization", name, path, needs: "owner", before, after: { name, force_confirmation } }))
    plan.write("subjects", (guarded) => editOrganization(guarded, { name, forceConfirmation: force_confirmation }));
  roll.ruled.push({ type: "organization", subject: organization, label: "the organization", entry, path });
}

export async function planManagementPolicies(
  plan: Plan,
  { management_policies: entries }: ConfigurationFile,
  roll: Roll,
) {
  const stored = new Map(plan.snapshot.managementPolicies.map((row) => [nameKey(row.name), describePolicy(row)]));
  for (const { policy_id: id, name } of stored.values()) roll.policies.set(name, { id, name });
  if (!entries) return;
  const item = { type: "management_policy", needs: "policies:Manage" } as const;
  for (const [index, draft] of entries.entries()) {
    const [old, path] = [stored.get(nameKey(draft.name)), ["management_policies", index]];
    stored.delete(nameKey(draft.name));
    const { policy_id: id, name } = old ?? { policy_id: newId(), name: draft.name };
    roll.policies.set(name, { id, name });
    const before = old && { statements: old.statements };
    if (!plan.note({ ...item, name, path, before, after: { statements: draft.statements } })) continue;
    if (old) await plan.attempt(path, () => holdersOf(id)(plan.facts));
    plan.write("subjects", (guarded) =>
      old ? replacePolicy(guarded, id, old.version, { ...draft, name }) : addPolicy(guarded, id, draft),
    );
  }
  for (const { policy_id: id, name, statements } of stored.values()) {
    const path = ["management_policies"];
    if (!plan.note({ ...item, name, path, before: { statements } })) continue;
    await plan.attempt(path, () => holdersOf(id)(plan.facts));
    roll.policies.delete(name);
    roll.deletedPolicyIds.add(id);
    plan.write("departures", (guarded) => deletePolicy(guarded, id));
  }
}
