import { ToolgateError } from "@/server/platform/errors";
import type { Caller, KeyLimits } from "../identity/caller";

export const accessRules = ["organization", "key", "member_tool", "member_service", "role_default"] as const;
export type AccessRule = (typeof accessRules)[number];

export interface Verdict {
  allowed: boolean;
  rule: AccessRule;
}

export interface GuardedService {
  id: string;
  name: string;
  enabled: boolean;
  defaultAccess: "everyone" | "admins";
}

export interface GuardedTool {
  id: string;
  name: string;
}

/**
 * The first rule that applies decides. Execution, search, listings and the dashboard all ask here.
 * With no tool, it answers for those of the service's tools that have no rule of their own.
 */
export function decideAccess({ member, key }: Caller, service: GuardedService, tool?: GuardedTool): Verdict {
  if (!service.enabled) return { allowed: false, rule: "organization" };
  if (key && !keyCovers(key, service.name, tool?.name)) return { allowed: false, rule: "key" };
  const ofTool = tool && member.accessRules.get(tool.id);
  if (ofTool !== undefined) return { allowed: ofTool, rule: "member_tool" };
  const ofService = member.accessRules.get(service.id);
  if (ofService !== undefined) return { allowed: ofService, rule: "member_service" };
  return { allowed: member.role !== "member" || service.defaultAccess === "everyone", rule: "role_default" };
}

export function keyCovers({ allowedServices, allowedTools }: KeyLimits, service: string, tool?: string): boolean {
  if (allowedServices && !allowedServices.has(service)) return false;
  return !allowedTools || (tool !== undefined && allowedTools.has(tool));
}

const denials: Record<AccessRule, string> = {
  organization: "the organization has disabled its service. An admin can enable it",
  key: "this key's allowed_services or allowed_tools leave it out. Use another key",
  member_tool: "an admin has denied you this tool",
  member_service: "an admin has denied you its service",
  role_default: "its service is for admins only. An admin can grant it to you",
};

export function accessDenied(toolName: string, rule: AccessRule): ToolgateError {
  return new ToolgateError("PERMISSION_DENIED", `You may not use \`${toolName}\`: ${denials[rule]}.`, { rule });
}
