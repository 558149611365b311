"use client";

import { useMutation } from "@tanstack/react-query";
import { SelfBindingNotice } from "@/components/access/self-binding-notice";
import { describeSubject } from "@/components/access/subject";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import type { Attachment } from "./attachments";

interface AttachmentDialogProps {
  attachment: Attachment;
  /** False detaches it. */
  attached: boolean;
  onClose: () => void;
}

export function AttachmentDialog({ attachment: { policy, subject, use }, attached, onClose }: AttachmentDialogProps) {
  const t = useT();
  const save = useMutation(useTRPC().set_policy_attachment.mutationOptions({ onSuccess: onClose }));
  const whom = describeSubject(t, subject);
  const names = { policy: policy.name, subject: subject.name };
  const attachedEffect =
    use === "grant"
      ? t("What it allows and denies will hold for {whom}, at once.", { whom })
      : t(
          "It becomes a limit for {whom}, and gives nothing: what it denies is ruled out, and if it allows anything, so is everything else.",
          { whom },
        );
  return (
    <ConfirmDialog
      title={attached ? t("Attach {policy} to {subject}?", names) : t("Detach {policy} from {subject}?", names)}
      consequence={attached ? attachedEffect : t("It stops holding for {whom}, at once.", { whom })}
      confirmLabel={attached ? t("Attach") : t("Detach")}
      destructive={!attached}
      pending={save.isPending}
      error={failureMessageOf(save.error)}
      onConfirm={() => save.mutate({ policy_id: policy.policy_id, subject_id: subject.id, use, attached })}
      onClose={onClose}
    >
      <SelfBindingNotice subject={subject} />
    </ConfirmDialog>
  );
}
