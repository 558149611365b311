"use client";

import { useMutation } from "@tanstack/react-query";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { AppRow } from "@/components/api/types";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatCount } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";

export function RevokeAppDialog({ app, onClose }: { app: AppRow; onClose: () => void }) {
  const revoke = useMutation(useTRPC().revoke_app.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={`Revoke ${app.name}?`}
      consequence={`It is refused from its next call. To use it again, ${app.user_name} has to sign in again.`}
      confirmLabel="Revoke access"
      pending={revoke.isPending}
      error={failureMessageOf(revoke.error)}
      onConfirm={() => revoke.mutate({ app_id: app.app_id })}
      onClose={onClose}
    >
      {app.keys_made > 0 && (
        <Notice tone="warning">{`It made ${formatCount(app.keys_made, "key")}, which will keep working. Revoke those under Keys.`}</Notice>
      )}
    </ConfirmDialog>
  );
}
