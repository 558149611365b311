import type { Catalog } from "../../catalog/catalog";
import { consentLimits } from "../../consent/limits";
import type { ConsentRule } from "../../consent/rules/consent-rule";
import type { Caller, Rules } from "../../identity/caller";
import type { PolicyRule } from "../../policies/parameter-policy";
import { nameKey } from "../file-schema";
import type { Snapshot } from "../snapshot";
import { ifAny, unless } from "./defaults";

/** What a file calls things, by their ids. */
export interface Names {
  members: Map<string, string>;
  groups: Map<string, string>;
  services: Map<string, string>;
  tools: Catalog["toolsById"];
}

/** A person goes by their address, and an agent by its name, which is numbered if that is another's. */
function nameMembers(callers: Caller[]): Map<string, string> {
  const members = callers.map(({ member }) => member);
  const names = new Map(members.flatMap(({ id, email }) => (email ? [[id, email] as const] : [])));
  const taken = new Set([...names.values()].map(nameKey));
  const counts = new Map<string, number>();
  const namesakes = members.filter(({ id, name }) => {
    if (names.has(id)) return false;
    if (taken.has(nameKey(name))) return true;
    taken.add(nameKey(name));
    names.set(id, name);
    return false;
  });
  for (const { id, name } of namesakes) {
    let number = counts.get(name) ?? 2;
    while (taken.has(nameKey(`${name} (${number})`))) number++;
    counts.set(name, number);
    taken.add(nameKey(`${name} (${number})`));
    names.set(id, `${name} (${number})`);
  }
  return names;
}

export const namesIn = ({ members, groups, catalog }: Snapshot): Names => ({
  members: nameMembers(members),
  groups: new Map(groups.map(({ id, name }) => [id, name])),
  services: new Map([...catalog.services.values()].map(({ id, name }) => [id, name])),
  tools: catalog.toolsById,
});

export const named = (ids: readonly string[], names: ReadonlyMap<string, string>) =>
  ifAny(ids.flatMap((id) => names.get(id) ?? []).sort());

export const describePolicy = ({ value }: PolicyRule, inherited: boolean) => ({
  ...value,
  inherited: unless(inherited, false),
});

export type ConsentDraft = Pick<ConsentRule, "name" | "serviceId" | "toolId" | "terms" | "inherited">;

export function describeConsentRule({ name, serviceId, toolId, terms, inherited }: ConsentDraft, names: Names) {
  const { approver_ids: ids } = terms;
  return {
    name,
    service: toolId ? undefined : names.services.get(serviceId),
    tool: toolId ? names.tools.get(toolId)?.name : undefined,
    calls: unless(terms.calls, toolId ? "all" : "writes"),
    conditions: ifAny(
      terms.conditions.map(({ field, operator, value, if_omitted }) => ({
        ...{ field, operator, value },
        ...(!if_omitted && { if_omitted }),
      })),
    ),
    demand: terms.demand,
    approvers: named(ids, names.members),
    approver_groups: named(ids, names.groups),
    // Left unsaid, a rule with no other approver would be anyone's to approve.
    lost_approvers: unless(
      ids.some((id) => !names.members.has(id) && !names.groups.has(id)),
      false,
    ),
    allow_self_approval: unless(terms.allow_self_approval, false),
    expires_after_minutes: unless(terms.expires_after_minutes, consentLimits.defaultApprovalMinutes),
    inherited: unless(inherited, false),
  };
}

/** The rules of a service that was just deleted linger for a moment. */
const liveConsentRules = ({ consentRules }: Rules, names: Names) =>
  consentRules.filter(({ serviceId, toolId }) => (toolId ? names.tools.has(toolId) : names.services.has(serviceId)));

/** Policies on one tool, and consent rules, stay in the order in which they apply. */
export function describeRules(rules: Rules, names: Names, { inheritedPolicyIds }: Snapshot) {
  const idsOf = (enabled: boolean) => [...rules.accessRules].flatMap(([id, is]) => (is === enabled ? id : []));
  const toolsIn = (ids: string[]) => ifAny(ids.flatMap((id) => names.tools.get(id)?.name ?? []).sort());
  const [allowed, denied] = [idsOf(true), idsOf(false)];
  const policies = [...rules.parameterPolicies]
    .flatMap(([id, own]) => (names.tools.has(id) ? { tool: names.tools.get(id)?.name ?? "", own } : []))
    .sort((a, b) => (a.tool < b.tool ? -1 : 1))
    .flatMap(({ tool, own }) =>
      own.map((one) => ({
        tool,
        field: one.field,
        type: one.type,
        ...describePolicy(one, inheritedPolicyIds.has(one.id)),
      })),
    );
  return {
    allow_services: named(allowed, names.services),
    allow_tools: toolsIn(allowed),
    deny_services: named(denied, names.services),
    deny_tools: toolsIn(denied),
    parameter_policies: ifAny(policies),
    consent_rules: ifAny(liveConsentRules(rules, names).map((rule) => describeConsentRule(rule, names))),
    management_policies: ifAny(rules.grants.map(({ name }) => name).sort()),
    caps: ifAny(rules.caps.map(({ name }) => name).sort()),
  };
}
