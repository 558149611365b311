import { mayActOn, type Subject } from "@/components/access/subject";
import type { ActionPolicy, Me } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";

export interface Attachment {
  policy: { policy_id: string; name: string };
  subject: Subject;
  use: "grant" | "cap";
}

export function attachedSubject({
  subject_type,
  subject_id,
  subject_name,
}: ActionPolicy["attachments"][number]): Subject {
  return { type: subject_type, id: subject_id, name: subject_name };
}

export function describeUse(t: Translate, { subject, use }: Attachment): string {
  if (use === "grant") return t("Grant|attachment");
  return subject.type === "organization" ? t("Organization control") : t("Boundary");
}

/** What is attached to the organization binds its owners too, so only they may change it. */
export function mayAttachTo(me: Me, subject: Subject): boolean {
  return (
    me.actions.includes("policies:Manage") &&
    mayActOn(me, subject) &&
    (subject.type !== "organization" || me.role === "owner")
  );
}
