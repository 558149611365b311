import type { Group, Me, Member } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";

/** Whatever a rule or a policy can belong to. */
export interface Subject {
  type: "member" | "group" | "organization";
  id: string;
  name: string;
  role?: string;
}

export function memberSubject({ user_id, name, role }: Pick<Member, "user_id" | "name" | "role">): Subject {
  return { type: "member", id: user_id, name, role };
}

export function groupSubject({ group_id, name }: Pick<Group, "group_id" | "name">): Subject {
  return { type: "group", id: group_id, name };
}

export function organizationSubject({ organization }: Me): Subject {
  return { type: "organization", id: organization.organization_id, name: organization.name };
}

export function subjectHref({ type, id }: Subject): string {
  return type === "organization" ? "/settings" : `/${type}s/${id}`;
}

/** Whom the subject's rules hold for, to put in a sentence. */
export function describeSubject(t: Translate, { type, name }: Subject): string {
  return type === "member" ? name : t("everyone in {name}", { name });
}

/** Only an owner can act on an owner. */
export function mayActOn(me: Me, target: { role?: string }): boolean {
  return me.role === "owner" || target.role !== "owner";
}

export function ownerOnlyReason(t: Translate, me: Me, target: { role?: string }): string | undefined {
  return mayActOn(me, target) ? undefined : t("Only an owner can act on an owner.");
}

/** Nobody but an owner can loosen what binds themselves. */
export function bindsViewerForGood(me: Me, { type, id }: Subject): boolean {
  return me.role !== "owner" && (type === "organization" || id === me.user_id || me.group_ids.includes(id));
}
