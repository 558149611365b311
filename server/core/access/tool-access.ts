import { ToolgateError } from "@/server/platform/errors";
import type { KeyLimits, Member, Subject } from "../identity/caller";
import type { DefaultAccess } from "../operations/fields";

export const accessRules = [
  "suspended",
  "organization",
  "key",
  "member_tool",
  "member_service",
  "group_tool",
  "group_service",
  "role_default",
] as const;
export type AccessRule = (typeof accessRules)[number];

export interface Verdict {
  allowed: boolean;
  rule: AccessRule;
  /** The name of the group whose rule decides. */
  group?: string;
}

type Ruled = Pick<Subject, "name" | "accessRules">;

/** The part of a caller that tool access depends on. */
export interface AccessFacts {
  organization: Pick<Subject, "accessRules">;
  groups: readonly Ruled[];
  member: Pick<Member, "role" | "status" | "accessRules">;
  key?: KeyLimits;
}

export interface GuardedService {
  id: string;
  name: string;
  enabled: boolean;
  defaultAccess: DefaultAccess;
}

export interface GuardedTool {
  id: string;
  name: string;
}

/**
 * The first rule that applies decides. Execution, search, listings, history and the dashboard all ask here.
 * With no tool, it answers for those of the service's tools that have no rule of their own.
 */
export function decideAccess(
  { organization, groups, member, key }: AccessFacts,
  service: GuardedService,
  tool?: GuardedTool,
): Verdict {
  if (member.status !== "active") return { allowed: false, rule: "suspended" };
  const isBlocked = organization.accessRules.has(service.id) || (tool && organization.accessRules.has(tool.id));
  if (isBlocked || !service.enabled) return { allowed: false, rule: "organization" };
  if (key && !keyCovers(key, service.name, tool?.name)) return { allowed: false, rule: "key" };
  return (
    (tool && memberOverride(member, tool.id, "member_tool")) ??
    memberOverride(member, service.id, "member_service") ??
    (tool && groupOverride(groups, tool.id, "group_tool")) ??
    groupOverride(groups, service.id, "group_service") ?? {
      allowed: member.role !== "member" || service.defaultAccess === "everyone",
      rule: "role_default",
    }
  );
}

function memberOverride(member: AccessFacts["member"], targetId: string, rule: AccessRule): Verdict | undefined {
  const allowed = member.accessRules.get(targetId);
  return allowed === undefined ? undefined : { allowed, rule };
}

/** Between groups, deny wins. */
function groupOverride(groups: readonly Ruled[], targetId: string, rule: AccessRule): Verdict | undefined {
  let verdict: Verdict | undefined;
  for (const group of groups) {
    const allowed = group.accessRules.get(targetId);
    if (allowed === false) return { allowed, rule, group: group.name };
    if (allowed) verdict ??= { allowed, rule, group: group.name };
  }
  return verdict;
}

export function keyCovers({ allowedServices, allowedTools }: KeyLimits, service: string, tool?: string): boolean {
  if (allowedServices && !allowedServices.has(service)) return false;
  return !allowedTools || (tool !== undefined && allowedTools.has(tool));
}

/** Why, in words that read on from "allowed:" or "denied:". */
export function explainVerdict({ allowed, rule, group }: Verdict): string {
  const says = allowed ? "allows" : "denies";
  const reasons: Record<AccessRule, string> = {
    suspended: "the member is suspended",
    organization: "the organization denies it to everyone, or has disabled its service",
    key: "the key's allowed_services or allowed_tools leave it out",
    member_tool: `the member's own rule ${says} this tool`,
    member_service: `the member's own rule ${says} its service`,
    group_tool: `the group "${group}" ${says} this tool`,
    group_service: `the group "${group}" ${says} its service`,
    role_default: allowed
      ? "its service is open to the member's role"
      : "its service is for admins only, and no rule grants it",
  };
  return reasons[rule];
}

export function accessDenied(toolName: string, verdict: Verdict): ToolgateError {
  const { rule, group } = verdict;
  const advice = rule === "key" ? "Use another key." : "An admin can change that.";
  return new ToolgateError(
    "PERMISSION_DENIED",
    `You may not use \`${toolName}\`: ${explainVerdict(verdict)}. ${advice}`,
    { rule, group },
  );
}
