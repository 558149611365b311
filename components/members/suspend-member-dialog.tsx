"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatCount } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";

export function SuspendMemberDialog({ member, onClose }: { member: Member; onClose: () => void }) {
  const trpc = useTRPC();
  const { user_id, name, kind } = member;
  const agentCount = useQuery(trpc.get_user.queryOptions({ user_id })).data?.agent_count ?? 0;
  const suspend = useMutation(trpc.update_user.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={`Suspend ${name}?`}
      consequence={
        kind === "agent"
          ? "Its keys stop working at once, until it is resumed. Its groups and rules are kept."
          : "They are signed out and their keys stop working at once, until they are resumed. Invitation links that they sent stop working. Their groups and rules are kept."
      }
      confirmLabel="Suspend"
      pending={suspend.isPending}
      error={failureMessageOf(suspend.error)}
      onConfirm={() => suspend.mutate({ user_id, status: "suspended" })}
      onClose={onClose}
    >
      {agentCount > 0 && (
        <Notice tone="warning" title="Their agents keep running">
          {`${name} answers for ${formatCount(agentCount, "agent")}, and may still hold the keys. Those that they made lose the admin scope for good. Suspend an agent, or rotate its keys, on its own page.`}
        </Notice>
      )}
    </ConfirmDialog>
  );
}
