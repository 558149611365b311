import type { PlanName } from "../plans/plans";

export const roles = ["owner", "admin", "member"] as const;
export type Role = (typeof roles)[number];

export const scopes = ["integrations:read", "tasks:create", "skills:read", "skills:write", "admin", "all"] as const;
export type Scope = (typeof scopes)[number];

/** An absent list sets no limit; an empty one allows nothing. */
export interface KeyLimits {
  scopes: readonly Scope[];
  allowedServices?: ReadonlySet<string>;
  allowedTools?: ReadonlySet<string>;
  requireConfirmation: boolean;
  /** Absent: the plan's. */
  rateLimitPerMinute?: number;
  expiresAt?: Date;
}

export interface Member {
  id: string;
  name: string;
  role: Role;
  /** An agent has none. */
  accountId?: string;
  isOperator: boolean;
  /** Allowed or denied, by the id of a tool or a service. */
  accessRules: ReadonlyMap<string, boolean>;
}

/** Every fact that a decision about a request needs. */
export interface Caller {
  organization: { id: string; name: string; plan: PlanName };
  member: Member;
  /** Absent for a person in the dashboard. */
  key?: KeyLimits & { id: string };
}

export function hasScope(key: KeyLimits | undefined, scope: Scope): boolean {
  return !key || key.scopes.includes(scope) || key.scopes.includes("all");
}
