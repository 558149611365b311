import type { ActionPolicy, Group as GroupRow } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { letCallsFinish } from "@/server/platform/pacing";
import { requireAction } from "../access/actions";
import type { Change } from "../audit/change";
import type { Catalog } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import type { Audience } from "../connections/shapes";
import { noRules, type Caller, type Rules } from "../identity/caller";
import { loadCallers, loadRules, notRemoved } from "../identity/load-callers";
import type { OperationContext } from "../operations/operation";

/** All that a file can speak of, at one moment. */
export interface Snapshot {
  revision: number;
  /** Whoever asked, with their rights at that moment. */
  author: Caller;
  catalog: Catalog;
  /** By a service's id. */
  refreshMinutes: Map<string, number | null>;
  authAudiences: Map<string, Audience>;
  /** Oldest first, as are the groups. Their own rules are there only `withMembersRules`. */
  members: Caller[];
  groups: (GroupRow & Rules)[];
  /** By an agent's id. */
  sponsorIds: Map<string, string | null>;
  managementPolicies: ActionPolicy[];
  inheritedPolicyIds: Set<string>;
}

/** With the action that the operations declare, these cover all that is in a snapshot. */
const readActions = ["services:Read", "members:Read", "policies:Read"] as const;

const coveredChanges: Change["type"][] = [
  ...(["organization", "member", "group", "group_member", "service", "tool", "access_rule"] as const),
  ...(["parameter_policy", "consent_rule", "action_policy", "policy_attachment", "pause"] as const),
];

export const changedMeanwhile = () =>
  new ToolgateError("CONFLICT", "The organization was changed meanwhile. Try again.", {}, { retryable: true });

/** Whether nothing in it has changed since. Each change is recorded, or raises a service's revision. */
export async function isCurrent(rows: ScopedTransaction, { revision, catalog }: Snapshot): Promise<boolean> {
  const where = { revision: { gt: revision }, type: { in: coveredChanges } };
  if (await rows.changeRecord.findFirst({ where, select: { id: true } })) return false;
  const services = await rows.service.findMany({ where: { isReady: true }, select: { name: true, revision: true } });
  return (
    services.length === catalog.services.size &&
    services.every((row) => catalog.services.get(row.name)?.revision === row.revision)
  );
}

const attempts = 3;

export function requireMayReadAll({ caller }: OperationContext): void {
  for (const action of readActions) requireAction(caller, action);
}

/** It is read outside a transaction, which would hold up calls, and read again if a change came between. */
export async function takeSnapshot(context: OperationContext, { withMembersRules = true } = {}): Promise<Snapshot> {
  requireMayReadAll(context);
  for (let attempt = 0; attempt < attempts; attempt++) {
    const snapshot = await read(context, withMembersRules);
    if (await isCurrent(context.rows, snapshot)) return snapshot;
    await letCallsFinish();
  }
  throw changedMeanwhile();
}

async function read(context: OperationContext, withMembersRules: boolean): Promise<Snapshot> {
  const { rows, caller } = context;
  const { revision } = await rows.organization.findUniqueOrThrow({ where: { id: caller.organization.id } });
  const groups = await rows.group.findMany({ orderBy: { id: "asc" } });
  const known = await loadRules(rows, [caller.organization.id, caller.member.id, ...groups.map(({ id }) => id)]);
  const members = await loadCallers(rows, {}, async (ids) => {
    const others = withMembersRules ? ids.filter((id) => !known.has(id)) : [];
    return others.length > 0 ? new Map([...known, ...(await loadRules(rows, others))]) : known;
  });
  const author = members.find(({ member }) => member.id === caller.member.id);
  if (!author) throw changedMeanwhile();
  const services = await rows.service.findMany({ select: { id: true, refreshMinutes: true } });
  const auths = await rows.connection.findMany({
    where: { isServiceAuth: true },
    select: { serviceId: true, audience: true },
  });
  const agents = await rows.member.findMany({
    where: { kind: "agent", ...notRemoved },
    select: { id: true, sponsorId: true },
  });
  const inherited = await rows.parameterPolicy.findMany({ where: { inherited: true }, select: { id: true } });
  return {
    ...{ revision, members },
    author: { ...author, key: caller.key },
    catalog: await catalogOf(context),
    refreshMinutes: new Map(services.map(({ id, refreshMinutes }) => [id, refreshMinutes])),
    authAudiences: new Map(auths.map(({ serviceId, audience }) => [serviceId, audience as Audience])),
    groups: groups.map((group) => ({ ...group, ...(known.get(group.id) ?? noRules) })),
    sponsorIds: new Map(agents.map(({ id, sponsorId }) => [id, sponsorId])),
    managementPolicies: await rows.actionPolicy.findMany(),
    inheritedPolicyIds: new Set(inherited.map(({ id }) => id)),
  };
}
