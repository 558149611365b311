import { roleRanks, subjectsOf, type Caller } from "../identity/caller";
import { effectivePolicies, findUnenforced } from "../policies/effective-policies";
import { actions } from "./action-statements";
import { decideAction } from "./actions";
import { decideAccess, type GuardedService, type GuardedTool } from "./tool-access";

// One rule closes every road by which someone could raise their own rights: nobody but an owner may give anyone,
// themselves included, more than they have. It is checked on the outcome of a change, so it holds whatever the change was.

/** A member's rights at one moment. */
export interface Standing {
  caller: Caller;
  services: ReadonlyMap<string, GuardedService>;
}

export type ToolFinder = (toolId: string) => GuardedTool & { serviceId: string };

interface Comparison {
  /** The author's rights before the change. */
  ceiling: Standing;
  /** Absent for a member who is new, or whose credential is being handed out. */
  before?: Standing;
  after: Standing;
  findTool: ToolFinder;
}

// A denial by rule ranks below a mere lack of a grant, since it would outlast one.
const [ruledOut, notGranted, granted] = [0, 1, 2];
const levelOf = ({ allowed, rule }: { allowed: boolean; rule: string }) =>
  allowed ? granted : rule === "role_default" ? notGranted : ruledOut;

/** Something that `after` has and neither `before` nor `ceiling` had, in words. */
export function findGain({ ceiling, before, after, findTool }: Comparison): string | undefined {
  const isAuthor = after.caller.member.id === ceiling.caller.member.id;
  const rises = (level: (standing: Standing) => number) =>
    level(after) > Math.max(level(ceiling), before ? level(before) : ruledOut, isAuthor ? ruledOut : notGranted);

  if (rises(({ caller }) => roleRanks[caller.member.role] + notGranted)) return `the role ${after.caller.member.role}`;
  const action = actions.find((one) => rises(({ caller }) => levelOf(decideAction(caller, one))));
  if (action) return `the action \`${action}\``;

  for (const service of after.services.values()) {
    if (rises((standing) => accessLevel(standing, service.id))) return `the service \`${service.name}\``;
  }
  // A tool that none of the three has a rule for goes with its service.
  const standings = before ? [ceiling, before, after] : [ceiling, after];
  for (const toolId of new Set(standings.flatMap(ruledToolIds))) {
    const tool = findTool(toolId);
    const level = (standing: Standing) => accessLevel(standing, tool.serviceId, tool);
    if (rises(level)) return `the tool \`${tool.name}\``;

    const policies = effectivePolicies(after.caller, toolId);
    const escaped = findUnenforced(effectivePolicies(ceiling.caller, toolId), policies);
    if (!escaped) continue;
    const isNewlyUsable = level(after) === granted && (!before || level(before) < granted);
    if (isNewlyUsable || (before && findUnenforced(effectivePolicies(before.caller, toolId), policies))) {
      return `\`${tool.name}\` without your ${escaped.type} policy on \`${escaped.field}\``;
    }
  }
  return undefined;
}

/** A suspension is set aside, since the rights come back when it ends. */
function accessLevel({ caller, services }: Standing, serviceId: string, tool?: GuardedTool): number {
  const service = services.get(serviceId);
  if (!service) return ruledOut;
  const { organization, groups, member } = caller;
  const facts = {
    organization,
    groups,
    member: member.status === "active" ? member : { ...member, status: "active" as const },
  };
  return levelOf(decideAccess(facts, service, tool));
}

function ruledToolIds({ caller, services }: Standing): string[] {
  const ids = subjectsOf(caller).flatMap(({ accessRules, parameterPolicies }) => [
    ...accessRules.keys(),
    ...parameterPolicies.keys(),
  ]);
  return ids.filter((id) => !services.has(id));
}
