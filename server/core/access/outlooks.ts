import { noRules, type Caller, type Rules, type Subject } from "../identity/caller";
import type { GuardedService } from "./tool-access";

// Some limits end for reasons that have nothing to do with the member: an owner enables a service again or lifts a rule
// for everyone, or the identity provider moves them out of a group. Rights are also compared as they would be then,
// or someone could hide behind such a limit while they removed their own.

/** A member's rights at one moment. */
export interface Standing {
  caller: Caller;
  services: ReadonlyMap<string, GuardedService>;
}

const commonLimits = ["disabling", "service_denials", "tool_denials", "policies"] as const;
type CommonLimit = (typeof commonLimits)[number];

/** The limits that have ended. With none, it is the present. */
export interface Outlook {
  common: readonly CommonLimit[];
  groupIds: readonly string[];
}

export function limitsItsMembers({ accessRules, parameterPolicies, consentRules, grants }: Rules): boolean {
  return (
    [...accessRules.values()].includes(false) ||
    parameterPolicies.size > 0 ||
    consentRules.length > 0 ||
    grants.some(({ statements }) => statements.some(({ effect }) => effect === "deny"))
  );
}

/** The present comes first. */
export function outlooksOf(standings: Standing[]): Outlook[] {
  const common = commonLimits.filter((limit) => standings.some((standing) => isUnder(standing, limit)));
  // A provider never moves an agent.
  const groups = standings.flatMap(({ caller }) => (caller.member.kind === "person" ? caller.groups : []));
  const passing = groups.filter((group) => group.followsProvider && limitsItsMembers(group));
  const groupEndings = endingsOf([...new Set(passing.map(({ id }) => id))]);
  return endingsOf(common).flatMap((ended) => groupEndings.map((groupIds) => ({ common: ended, groupIds })));
}

/** None, all, and all but one. Any one limit is enough to deny, so no other mix shows more. */
function endingsOf<Limit>(limits: Limit[]): Limit[][] {
  if (limits.length === 0) return [[]];
  const allButOne = limits.length > 1 ? limits.map((kept) => limits.filter((limit) => limit !== kept)) : [];
  return [[], limits, ...allButOne];
}

function isUnder({ caller: { organization }, services }: Standing, limit: CommonLimit): boolean {
  if (limit === "disabling") return [...services.values()].some(({ enabled }) => !enabled);
  if (limit === "policies")
    return organization.parameterPolicies.size + organization.grants.length + organization.caps.length > 0;
  return [...organization.accessRules.keys()].some((id) => denialKind(services, id) === limit);
}

const denialKind = (services: Standing["services"], id: string): CommonLimit =>
  services.has(id) ? "service_denials" : "tool_denials";

export function inOutlook({ caller, services }: Standing, { common, groupIds }: Outlook): Standing {
  const organization = {
    ...(common.includes("policies") ? withoutPolicies(caller.organization) : caller.organization),
    accessRules: new Map(
      [...caller.organization.accessRules].filter(([id]) => !common.includes(denialKind(services, id))),
    ),
  };
  const groups = caller.groups.map((group) =>
    groupIds.includes(group.id)
      ? { ...withoutPolicies(group), accessRules: new Map([...group.accessRules].filter(([, allows]) => allows)) }
      : group,
  );
  return {
    // A suspension ends too.
    caller: { organization, groups, member: { ...caller.member, status: "active" } },
    services: common.includes("disabling")
      ? new Map([...services].map(([id, service]) => [id, { ...service, enabled: true }]))
      : services,
  };
}

/** What it gives stays, since that may well outlast its limits. */
function withoutPolicies<Ruled extends Subject>(subject: Ruled): Ruled {
  const grants = subject.grants.map((policy) => ({
    ...policy,
    statements: policy.statements.filter(({ effect }) => effect === "allow"),
  }));
  return { ...subject, grants, caps: noRules.caps, parameterPolicies: noRules.parameterPolicies };
}
