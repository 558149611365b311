"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Notice } from "@/components/ui/notice";

export function SuspendMemberDialog({ member, onClose }: { member: Member; onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const { user_id, name, kind } = member;
  const agentCount = useQuery(trpc.get_user.queryOptions({ user_id })).data?.agent_count ?? 0;
  const suspend = useMutation(trpc.update_user.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Suspend {name}?", { name })}
      consequence={
        kind === "agent"
          ? t("Its keys stop working at once, until it is resumed. Its groups and rules are kept.")
          : t(
              "They are signed out and their keys stop working at once, until they are resumed. Invitation links that they sent stop working. Their groups and rules are kept.",
            )
      }
      confirmLabel={t("Suspend")}
      pending={suspend.isPending}
      error={failureMessageOf(suspend.error)}
      onConfirm={() => suspend.mutate({ user_id, status: "suspended" })}
      onClose={onClose}
    >
      {agentCount > 0 && (
        <Notice tone="warning" title={t("Their agents keep running")}>
          {t(
            "{name} answers for {count, plural, one {# agent} other {# agents}}, and may still hold the keys. Those that they made lose the admin scope for good. Suspend an agent, or rotate its keys, on its own page.",
            { name, count: agentCount },
          )}
        </Notice>
      )}
    </ConfirmDialog>
  );
}
