import type { ActionPolicy } from "../access/action-statements";
import type { ConsentRule } from "../consent/rules/consent-rule";
import type { PlanName, PlanTerms } from "../plans/plans";
import type { ParameterPolicy } from "../policies/parameter-policy";

export const roles = ["owner", "admin", "member"] as const;
export type Role = (typeof roles)[number];
export const roleRanks: Record<Role, number> = { member: 0, admin: 1, owner: 2 };

export type MemberStatus = "active" | "suspended" | "removed";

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

/** What has been set for one member, one group or the organization. */
export interface Rules {
  /** Allowed or denied, by the id of a tool or a service. */
  accessRules: ReadonlyMap<string, boolean>;
  /** By the id of a tool. */
  parameterPolicies: ReadonlyMap<string, readonly ParameterPolicy[]>;
  consentRules: readonly ConsentRule[];
  /** Policies that give or deny management actions. */
  grants: readonly ActionPolicy[];
  /** A member's boundary, or the organization's controls. */
  caps: readonly ActionPolicy[];
}

export const noRules: Rules = {
  accessRules: new Map(),
  parameterPolicies: new Map(),
  consentRules: [],
  grants: [],
  caps: [],
};

export interface Subject extends Rules {
  id: string;
  name: string;
}

export interface Group extends Subject {
  /** The identity provider decides which people are in it, by single sign-on or SCIM. */
  followsProvider?: boolean;
}

export interface Member extends Subject {
  kind: "person" | "agent";
  role: Role;
  status: MemberStatus;
  /** An agent has none, nor has a person who has yet to join. */
  accountId?: string;
  email?: string;
  isOperator: boolean;
}

export interface Organization extends Subject {
  plan: PlanName;
  terms: PlanTerms;
  maxKeyLifetimeDays?: number;
  forceConfirmation: boolean;
  storesPayloads: boolean;
}

/** Every fact that a decision about a request needs. */
export interface Caller {
  organization: Organization;
  /** Oldest first. */
  groups: readonly Group[];
  member: Member;
  /** Absent for a person in the dashboard. */
  key?: KeyLimits & {
    id: string;
    /** The caller holds a short-lived access token, and the key is the one behind its grant. */
    isToken?: boolean;
  };
}

export function hasScope(key: KeyLimits | undefined, scope: Scope): boolean {
  return !key || key.scopes.includes(scope) || key.scopes.includes("all");
}

export function subjectsOf({ organization, groups, member }: Caller): Subject[] {
  return [organization, ...groups, member];
}
