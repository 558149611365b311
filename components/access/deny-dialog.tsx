"use client";

import { useState } from "react";
import type { AccessRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { ReplayPanel } from "@/components/policies/replay-panel";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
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
  const t = useT();
  const [replayedName, setReplayedName] = useState("");
  const [first] = rows;
  if (!first) return null;
  const { type, name } = rows.find((row) => row.name === replayedName) ?? first;
  const exceptions = {
    member: type === "service" ? t("Their overrides for single tools still hold.") : "",
    group:
      type === "service"
        ? t("A member's own override outranks this, as does a group's rule for a single tool.")
        : t("A member's own override outranks this."),
    organization: t("That includes owners, whatever other rules say."),
  };
  const titleForMany =
    type === "tool"
      ? t("Deny {count, number} tools?", { count: rows.length })
      : t("Deny {count, number} services?", { count: rows.length });
  const refusal = t("Calls will be refused for {whom}, from the next one.", { whom: describeSubject(t, subject) });
  return (
    <ConfirmDialog
      title={rows.length === 1 ? t("Deny {name}?", { name }) : titleForMany}
      consequence={`${refusal} ${exceptions[subject.type]}`}
      confirmLabel={t("Deny")}
      wide
      pending={false}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <SelfBindingNotice subject={subject} />
      {rows.length > 1 && (
        <Field label={t("See what one of these denials would have blocked")}>
          <Select value={name} onChange={(event) => setReplayedName(event.target.value)}>
            {rows.map((row) => (
              <option key={row.name}>{row.name}</option>
            ))}
          </Select>
        </Field>
      )}
      <ReplayPanel subjectId={subject.id} draft={{ access_rule: { type, name, enabled: false } }} />
    </ConfirmDialog>
  );
}
