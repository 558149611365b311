"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { toast } from "sonner";
import { useTRPC } from "@/components/api/trpc";
import { failureMessageOf } from "@/components/api/failure";
import type { Service } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Notice } from "@/components/ui/notice";

interface ServiceDialogProps {
  service: Service;
  onClose: () => void;
}

export function DisableServiceDialog({ service, onClose }: ServiceDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const disable = useMutation(trpc.update_service.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Disable {name}?", { name: service.name })}
      consequence={t(
        "Calls to its {count, plural, one {# tool} other {# tools}} will be refused for everyone, owners too, until it is enabled again.",
        { count: service.tool_count },
      )}
      confirmLabel={t("Disable service")}
      pending={disable.isPending}
      error={failureMessageOf(disable.error)}
      onConfirm={() => disable.mutate({ service: service.name, enabled: false })}
      onClose={onClose}
    >
      {me.role !== "owner" && (
        <Notice tone="warning" title={t("This binds you too")}>
          {t("Only an owner can enable it again.")}
        </Notice>
      )}
    </ConfirmDialog>
  );
}

export function DeleteServiceDialog({ service, onClose }: ServiceDialogProps) {
  const t = useT();
  const trpc = useTRPC();
  const router = useRouter();
  const remove = useMutation(
    trpc.delete_service.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess({ name }) {
        toast(t("Deleted {name}.", { name }));
        router.replace("/services");
      },
    }),
  );
  const counts = { tools: service.tool_count, connections: service.connection_count };
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name: service.name })}
      consequence={t(
        "This deletes its {tools, plural, one {# tool} other {# tools}}{connections, plural, =0 {} one {, its # connection} other {, its # connections}} and every member's rules for it. Agents that use it will fail from their next call. Past calls stay in the log. This can't be undone.",
        counts,
      )}
      confirmLabel={t("Delete service")}
      pending={remove.isPending || remove.isSuccess}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ service: service.name })}
      onClose={onClose}
    />
  );
}
