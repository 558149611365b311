"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { SelfBindingNotice } from "@/components/access/self-binding-notice";
import { memberSubject, ownerOnlyReason } from "@/components/access/subject";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Group, Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";

export function LeaveGroupButton({ group, member }: { group: Pick<Group, "group_id" | "name">; member: Member }) {
  const t = useT();
  const { me } = useViewer();
  const [isAsking, setAsking] = useState(false);
  const leave = useMutation(useTRPC().update_group.mutationOptions({ onSuccess: () => setAsking(false) }));
  const names = { member: member.name, group: group.name };
  return (
    <>
      <Button
        variant="ghost"
        aria-label={t("Take {member} out of {group}", names)}
        disabledReason={ownerOnlyReason(t, me, member)}
        onClick={() => setAsking(true)}
      >
        {t("Take out")}
      </Button>
      {isAsking && (
        <ConfirmDialog
          title={t("Take {member} out of {group}?", names)}
          consequence={t("What the group grants, denies and constrains ends for them from their next call.")}
          confirmLabel={t("Take out")}
          pending={leave.isPending}
          error={failureMessageOf(leave.error)}
          onConfirm={() => leave.mutate({ group_id: group.group_id, remove_user_ids: [member.user_id] })}
          onClose={() => setAsking(false)}
        >
          <SelfBindingNotice subject={memberSubject(member)} />
        </ConfirmDialog>
      )}
    </>
  );
}
