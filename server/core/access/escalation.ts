import { roleRanks, subjectsOf, type Caller, type Subject } from "../identity/caller";
import { effectivePolicies, findUnenforced } from "../policies/effective-policies";
import { actions } from "./action-statements";
import { decideAction } from "./actions";
import { inOutlook, outlooksOf, type Outlook, type Standing } from "./outlooks";
import { decideAccess, explainVerdict, type GuardedTool } from "./tool-access";

// A change by someone who is not an owner may leave no member with a role, an action, a service or a tool that neither
// that member nor the author had, nor free of a parameter policy that binds the author. Where the author can't use a
// tool, it may take no denial or policy on it from anyone. That is checked on the change's outcome, whatever the change
// was, in the present and in each outlook. It doesn't take back keys that were handed out before a limit was set, and
// it doesn't stop someone who is free of a limit from lifting it for another.

export type ToolFinder = (toolId: string) => GuardedTool & { serviceId: string };

/** What a comparison looks at. */
export interface Focus {
  /** The role too. */
  actions: boolean;
  /** Each with all of its tools. */
  serviceIds: ReadonlySet<string>;
  toolIds: ReadonlySet<string>;
}

export interface Gain {
  /** The service or tool, if it is on one. */
  targetId?: string;
  /** In words, as is `limit`. */
  right: string;
  /** What withheld it before. */
  limit: string;
  /** Another limit still withholds it, but that one may end. */
  isDeferred: boolean;
}

/** In one outlook. */
interface Comparison {
  /** The author's rights before the change. */
  ceiling: Standing;
  /** Absent for a member who is new, or whose credential is being handed out. */
  before?: Standing;
  after: Standing;
  outlook: Outlook;
}

type Finding = Pick<Gain, "right" | "limit"> | undefined;

// A denial by rule ranks below a mere lack of a grant, since it would outlast one.
const [ruledOut, notGranted, granted] = [0, 1, 2];
const levelOf = ({ allowed, rule }: { allowed: boolean; rule: string }) =>
  allowed ? granted : rule === "role_default" ? notGranted : ruledOut;

/** Those of these services and tools on which something limits the ceiling. Nobody can get past it on the others. */
export function focusOn(ceiling: Standing, findTool: ToolFinder, touched: Iterable<string>): Omit<Focus, "actions"> {
  const ids = new Set(touched);
  const isService = (id: string) => ceiling.services.has(id);
  const serviceIds = new Set([...ids].filter((id) => isService(id) && accessLevel(ceiling, id) < granted));
  const candidates = [...ids, ...ruledIds(subjectsOf(ceiling.caller))].filter((id) => !isService(id)).map(findTool);
  const limited = candidates.filter(
    (tool) =>
      (ids.has(tool.id) || ids.has(tool.serviceId)) &&
      (accessLevel(ceiling, tool.serviceId, tool) < granted || hasPolicyOn(ceiling.caller, tool.id)),
  );
  return { serviceIds, toolIds: new Set(limited.map(({ id }) => id)) };
}

export function hasPolicyOn(caller: Caller, toolId: string): boolean {
  return subjectsOf(caller).some(({ parameterPolicies }) => parameterPolicies.has(toolId));
}

/** Compares members with one ceiling, and keeps the first gain on each service and tool. */
export class GainFinder {
  readonly gains: (Gain & { member: Caller["member"] })[] = [];
  private readonly gainedIds = new Set<string | undefined>();
  /** By profile, the tools yet to be compared for a member who has no rule of their own on them. */
  private readonly unchecked = new Map<string, string[]>();

  constructor(
    private readonly ceiling: Standing,
    private readonly focus: Focus,
    private readonly findTool: ToolFinder,
  ) {}

  compare(before: Standing | undefined, after: Standing): void {
    const standings = before ? [before, after] : [after];
    const profile = standings.map(profileOf).join("\n");
    const known = this.unchecked.get(profile);
    const own = new Set(this.toolsRuledBy(standings.map(({ caller }) => caller.member)));
    // A tool that nobody has a rule for goes with its service.
    const shared = known ?? [
      ...this.focus.toolIds,
      ...this.toolsRuledBy([this.ceiling, ...standings].flatMap(({ caller }) => subjectsOf(caller))),
    ];
    this.unchecked.set(
      profile,
      shared.filter((id) => own.has(id)),
    );
    const tools = [...new Set([...shared, ...own])].filter((id) => !this.gainedIds.has(id)).map(this.findTool);
    if (known && tools.length === 0) return;

    for (const outlook of outlooksOf(standings)) {
      const comparison = {
        // That the author may leave a group gives them nothing to hand out today.
        ceiling: inOutlook(this.ceiling, { ...outlook, groupIds: [] }),
        before: before && inOutlook(before, outlook),
        after: inOutlook(after, outlook),
        outlook,
      };
      const keep = (targetId: string | undefined, finding: Finding) => {
        if (!finding || this.gainedIds.has(targetId)) return;
        this.gainedIds.add(targetId);
        const isDeferred = outlook.common.length + outlook.groupIds.length > 0;
        this.gains.push({ ...finding, targetId, isDeferred, member: after.caller.member });
      };
      if (!known && this.focus.actions) keep(undefined, findAuthorityGain(comparison));
      for (const id of known ? [] : this.focus.serviceIds) keep(id, findAccessGain(comparison, id));
      for (const tool of tools)
        keep(tool.id, findAccessGain(comparison, tool.serviceId, tool) ?? findPolicyGain(comparison, tool));
    }
  }

  private toolsRuledBy(subjects: Subject[]): string[] {
    const { serviceIds, toolIds } = this.focus;
    return ruledIds(subjects)
      .filter((id) => !this.ceiling.services.has(id))
      .filter((id) => toolIds.has(id) || serviceIds.has(this.findTool(id).serviceId));
  }
}

/** Members who share this differ only in their own rules on single tools. */
function profileOf({ caller: { member, groups }, services }: Standing): string {
  const idsOf = (things: readonly { id: string }[]) => things.map(({ id }) => id);
  const serviceRules = [...member.accessRules].filter(([id]) => services.has(id));
  return [member.kind, member.role, idsOf(groups), idsOf(member.grants), idsOf(member.caps), serviceRules].join(" ");
}

function findAuthorityGain({ ceiling, before, after }: Comparison): Finding {
  const had = before ? [ceiling, before] : [ceiling];
  const { role } = after.caller.member;
  if (had.every(({ caller }) => roleRanks[caller.member.role] < roleRanks[role]))
    return { right: `the role ${role}`, limit: `the role is ${ceiling.caller.member.role}` };

  const action = actions.find((one) => {
    const level = ({ caller }: Standing) => levelOf(decideAction(caller, one));
    return level(after) > Math.max(level(ceiling), before ? level(before) : notGranted);
  });
  if (!action) return undefined;
  const { policy } = decideAction((before ?? ceiling).caller, action);
  return {
    right: `the action \`${action}\``,
    limit: policy ? `the policy "${policy}" rules it out` : "no policy grants it",
  };
}

function findAccessGain({ ceiling, before, after }: Comparison, serviceId: string, tool?: GuardedTool): Finding {
  const level = (standing: Standing) => accessLevel(standing, serviceId, tool);
  if (level(ceiling) === granted || level(after) <= (before ? level(before) : notGranted)) return undefined;
  const { caller, services } = before ?? ceiling;
  const service = services.get(serviceId);
  if (!service) return undefined;
  return {
    right: tool ? `the tool \`${tool.name}\`` : `the service \`${service.name}\``,
    limit: service.enabled ? explainVerdict(decideAccess(caller, service, tool)) : "the service is disabled",
  };
}

function findPolicyGain({ ceiling, before, after, outlook }: Comparison, tool: ReturnType<ToolFinder>): Finding {
  const canUse = (standing: Standing) => accessLevel(standing, tool.serviceId, tool) === granted;
  const findEscaped = ({ caller }: Standing) =>
    findUnenforced(effectivePolicies(caller, tool.id), effectivePolicies(after.caller, tool.id));
  // A member whom the provider moves out of a group loses its policies by the provider's act, not by this grant.
  const isNewlyUsable = canUse(after) && (!before || (!canUse(before) && outlook.groupIds.length === 0));
  const lost = before && findEscaped(before);
  // An author who can't use the tool needs no policies on it, so theirs are no measure.
  const escaped = canUse(ceiling) ? (lost || isNewlyUsable) && findEscaped(ceiling) : lost;
  if (!escaped) return undefined;
  return {
    right: `\`${tool.name}\` without ${canUse(ceiling) ? "your" : "the"} ${escaped.type} policy on \`${escaped.field}\``,
    limit:
      escaped.subjectId === after.caller.organization.id
        ? "that policy is the organization's, so it binds you too"
        : "that policy binds you",
  };
}

function accessLevel({ caller, services }: Standing, serviceId: string, tool?: GuardedTool): number {
  const service = services.get(serviceId);
  return service ? levelOf(decideAccess(caller, service, tool)) : ruledOut;
}

function ruledIds(subjects: Subject[]): string[] {
  return subjects.flatMap(({ accessRules, parameterPolicies }) => [...accessRules.keys(), ...parameterPolicies.keys()]);
}
