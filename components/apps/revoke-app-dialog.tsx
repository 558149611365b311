"use client";

import { useMutation } from "@tanstack/react-query";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { AppRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";

export function RevokeAppDialog({ app, onClose }: { app: AppRow; onClose: () => void }) {
  const t = useT();
  const revoke = useMutation(useTRPC().revoke_app.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Revoke {name}?", { name: app.name })}
      consequence={t("It is refused from its next call. To use it again, {userName} has to sign in again.", {
        userName: app.user_name,
      })}
      confirmLabel={t("Revoke access")}
      pending={revoke.isPending}
      error={failureMessageOf(revoke.error)}
      onConfirm={() => revoke.mutate({ app_id: app.app_id })}
      onClose={onClose}
    >
      {app.keys_made > 0 && (
        <Notice tone="warning">
          {t.rich(
            "It made {count, plural, one {# key} other {# keys}}, which will keep working. Revoke {count, plural, one {it} other {them}} under <link>Keys</link>.",
            {
              count: app.keys_made,
              link: (text) => (
                <TextLink href="/keys" onClick={onClose}>
                  {text}
                </TextLink>
              ),
            },
          )}
        </Notice>
      )}
    </ConfirmDialog>
  );
}
