import { ToolgateError } from "@/server/platform/errors";
import { hasScope, type Caller, type Member, type Role, type Scope } from "../identity/caller";

/** Each management action, with the lowest role that starts with it. */
const lowestRoles = {
  "analytics:Overview": "member",
  "analytics:Logs": "member",
  "analytics:Users": "admin",
  "analytics:ReadLogPayload": "owner",
  "services:Manage": "admin",
  "members:Read": "admin",
  "agents:Manage": "admin",
  "keys:ManageOthers": "admin",
  "tool-permissions:ManageOthers": "admin",
} as const satisfies Record<string, Role>;

export type Action = keyof typeof lowestRoles;
export const actions = Object.keys(lowestRoles) as Action[];

const ranks: Record<Role, number> = { member: 0, admin: 1, owner: 2 };

export function mayDo(member: Member, action: Action): boolean {
  return ranks[member.role] >= ranks[lowestRoles[action]];
}

export interface Requirement {
  scope: Scope | null;
  action: Action | "operator" | null;
}

/** Why the caller doesn't meet the requirement, if they don't. */
export function findRefusal({ member, key }: Caller, { scope, action }: Requirement): ToolgateError | undefined {
  if (scope && !hasScope(key, scope)) {
    return new ToolgateError("PERMISSION_DENIED", `This key lacks the scope \`${scope}\`. Use a key that has it.`, {
      reason: "scope",
      required_scope: scope,
    });
  }
  if (action === "operator") {
    if (member.isOperator) return undefined;
    return new ToolgateError("PERMISSION_DENIED", "Only the operator of this instance can do that.", {
      reason: "operator_only",
    });
  }
  if (!action || mayDo(member, action)) return undefined;
  return new ToolgateError("PERMISSION_DENIED", `You lack the action \`${action}\`. Ask an owner.`, {
    reason: "user_policy",
    required_action: action,
  });
}

/** For what only some inputs need. An operation declares what it always needs. */
export function requireAction(caller: Caller, action: Action | "operator"): void {
  const refusal = findRefusal(caller, { scope: "admin", action });
  if (refusal) throw refusal;
}

export function requireManageable(manager: Member, target: Member): void {
  if (manager.role === "owner" || target.role !== "owner") return;
  throw new ToolgateError("PERMISSION_DENIED", "Only an owner can act on an owner.", { reason: "target_is_owner" });
}
