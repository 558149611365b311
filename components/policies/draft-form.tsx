"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { SelfBindingNotice } from "@/components/access/self-binding-notice";
import type { Subject } from "@/components/access/subject";
import { failureOf, formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { PolicyInput } from "./policy-input";
import type { PolicyTarget } from "./policy-types";
import { ReplayPanel } from "./replay-panel";
import { SiblingOffer } from "./sibling-offer";
import type { Draft } from "./use-draft";
import { usePreview } from "./use-preview";

interface DraftFormProps {
  subject: Subject;
  target: PolicyTarget;
  draft: Draft;
  onDone: () => void;
}

export function DraftForm({ subject, target, draft, onDone }: DraftFormProps) {
  const t = useT();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const mayManage = useViewer().may("tool-permissions:ManageOthers");
  const { target_user_id } = target;
  const { policies } = draft;
  const preview = usePreview(target, policies);
  const save = useMutation(
    trpc.set_parameter_policies.mutationOptions({
      onSuccess(saved) {
        toast.success(
          saved.policies.length === 1
            ? t("Policy saved")
            : t("{count} policies saved", { count: saved.policies.length }),
        );
        onDone();
      },
    }),
  );
  const errors = formErrorsOf(preview.error, ["policy_value"]);
  const failure = save.error && failureOf(save.error);
  const isUnfinished = policies.length === 0 || draft.offer?.isPending;
  const whyNotReady = isUnfinished
    ? t("Finish the rule first.")
    : errors.fields.policy_value && t("Correct the rule first.");

  async function startOver() {
    await queryClient.invalidateQueries();
    draft.discard();
    save.reset();
  }

  return (
    <Form onSubmit={() => save.mutate({ target_user_id, policies })}>
      <PolicyInput {...draft} error={errors.fields.policy_value} onChange={draft.setEntry} />
      {draft.offer && (
        <QueryView query={draft.offer}>
          {(offer) => <SiblingOffer offer={offer} isTaken={draft.isTaken} onChange={draft.setTaken} />}
        </QueryView>
      )}
      {draft.replacedCount > 1 && (
        <Notice tone="warning">
          {t("Saving replaces all {replacedCount} policies of this kind on this field.", {
            replacedCount: draft.replacedCount,
          })}
        </Notice>
      )}
      {errors.general && <Notice tone="danger">{errors.general}</Notice>}
      {preview.data?.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {mayManage && <SelfBindingNotice subject={subject} />}
      <ReplayPanel subjectId={target_user_id} draft={{ policies }} disabledReason={whyNotReady} />
      {failure && (
        <Notice
          tone="danger"
          title={t("Not saved")}
          action={
            failure.code === "CONFLICT" && (
              <Button onClick={() => void startOver()}>{t("Start from their version")}</Button>
            )
          }
        >
          {failure.message}
        </Notice>
      )}
      <div className="flex gap-2 border-t pt-4">
        <Button
          type="submit"
          variant="primary"
          pending={save.isPending}
          disabledReason={mayManage ? whyNotReady : t("You may try policies, but not save them.")}
        >
          {policies.length > 1 ? t("Save {count} policies", { count: policies.length }) : t("Save policy")}
        </Button>
        <Button variant="ghost" onClick={onDone}>
          {t("Cancel")}
        </Button>
      </div>
    </Form>
  );
}
