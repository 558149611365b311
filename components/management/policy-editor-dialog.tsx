"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { SelfBindingNotice } from "@/components/access/self-binding-notice";
import { bindsViewerForGood } from "@/components/access/subject";
import { failureOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { ActionPolicy } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import { Notice } from "@/components/ui/notice";
import { ActionChoices } from "./action-choices";
import { attachedSubject } from "./attachments";
import { StatementList } from "./statement-list";
import { toEffects, toStatements, type KnownAction } from "./statements";

type Version = Omit<ActionPolicy, "attachments" | "attachment_count">;

interface PolicyEditorDialogProps {
  /** Without one, it creates a policy. */
  policy?: ActionPolicy;
  known: KnownAction[];
  onSaved: (id: string) => void;
  onClose: () => void;
}

export function PolicyEditorDialog({ policy, known, onSaved, onClose }: PolicyEditorDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  // The version that the draft began from, though the policy may be refreshed behind it.
  const [base, setBase] = useState<Version | undefined>(policy);
  const [effects, setEffects] = useState(() => toEffects(policy?.statements ?? []));
  const [isEmpty, setEmpty] = useState(false);
  const onSuccess = ({ policy_id }: Version) => onSaved(policy_id);
  const create = useMutation(trpc.create_action_policy.mutationOptions({ onSuccess }));
  const update = useMutation(trpc.update_action_policy.mutationOptions({ onSuccess }));
  const saving = base ? update : create;
  const theirs = update.error ? (failureOf(update.error).details.current as Version | undefined) : undefined;
  const { fields, general } = formErrorsOf(theirs ? null : saving.error, ["name", "statements"]);
  const bindingSubject = policy?.attachments.map(attachedSubject).find((subject) => bindsViewerForGood(me, subject));

  const reach = base
    ? t("A change holds at once wherever the policy is attached.")
    : t("It does nothing until you attach it.");

  function submit(values: FormValues) {
    const draft = { name: values.text("name"), statements: toStatements(effects) };
    setEmpty(effects.size === 0);
    if (effects.size === 0) return;
    if (base) update.mutate({ ...draft, policy_id: base.policy_id, version: (theirs ?? base).version });
    else create.mutate(draft);
  }

  function restartFrom(version: Version) {
    setBase(version);
    setEffects(toEffects(version.statements));
    update.reset();
  }

  return (
    <FormDialog
      key={base?.version}
      title={base ? t("Edit {name}", { name: base.name }) : t("Create a management policy")}
      description={`${t("A denial wins over everything that allows.")} ${reach}`}
      submitLabel={theirs ? t("Replace their version") : t("Save policy")}
      destructive={theirs !== undefined}
      wide
      pending={saving.isPending}
      error={
        isEmpty
          ? t("Allow or deny at least one action.")
          : (fields.statements?.replace(/^Matches/, "A wildcard matches") ?? general)
      }
      onSubmit={submit}
      onClose={onClose}
    >
      <NameField defaultValue={base?.name} placeholder={t("Help desk")} error={fields.name} />
      <ActionChoices known={known} effects={effects} onChange={setEffects} />
      {bindingSubject && <SelfBindingNotice subject={bindingSubject} />}
      {theirs && (
        <Notice
          tone="danger"
          title={t("Someone else changed this policy meanwhile")}
          action={<Button onClick={() => restartFrom(theirs)}>{t("Start from their version")}</Button>}
        >
          <p className="mb-2">{t("Nothing was saved. It is now named {name}, and says:", { name: theirs.name })}</p>
          <StatementList statements={theirs.statements} known={known} />
        </Notice>
      )}
    </FormDialog>
  );
}
