"use client";

import type { AccessRow } from "@/components/api/types";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatCount } from "@/components/ui/format";
import { SelfBindingNotice } from "./self-binding-notice";
import { describeSubject, type Subject } from "./subject";

interface DenyDialogProps {
  subject: Subject;
  /** All tools, or all services. */
  rows: AccessRow[];
  onConfirm: () => void;
  onClose: () => void;
}

export function DenyDialog({ subject, rows, onConfirm, onClose }: DenyDialogProps) {
  const [first] = rows;
  if (!first) return null;
  const exceptions = {
    member: first.type === "service" ? "Their overrides for single tools still hold." : "",
    group: `A member's own override outranks this${first.type === "service" ? ", as does a group's rule for a single tool" : ""}.`,
    organization: "That includes owners, whatever other rules say.",
  };
  return (
    <ConfirmDialog
      title={`Deny ${rows.length === 1 ? first.name : formatCount(rows.length, first.type)}?`}
      consequence={`Calls will be refused for ${describeSubject(subject)}, from the next one. ${exceptions[subject.type]}`}
      confirmLabel="Deny"
      wide
      pending={false}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <SelfBindingNotice subject={subject} />
    </ConfirmDialog>
  );
}
