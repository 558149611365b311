"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { toast } from "sonner";
import { useTRPC } from "@/components/api/trpc";
import { failureOf } from "@/components/api/failure";
import type { Service } from "@/components/api/types";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatCount } from "@/components/ui/format";

interface ServiceDialogProps {
  service: Service;
  onClose: () => void;
}

export function DisableServiceDialog({ service, onClose }: ServiceDialogProps) {
  const trpc = useTRPC();
  const disable = useMutation(trpc.update_service.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={`Disable ${service.name}?`}
      consequence={`Calls to its ${formatCount(service.tool_count, "tool")} will be refused for everyone, owners too, until you enable it again.`}
      confirmLabel="Disable service"
      pending={disable.isPending}
      error={disable.error ? failureOf(disable.error).message : undefined}
      onConfirm={() => disable.mutate({ service: service.name, enabled: false })}
      onClose={onClose}
    />
  );
}

export function DeleteServiceDialog({ service, onClose }: ServiceDialogProps) {
  const trpc = useTRPC();
  const router = useRouter();
  const remove = useMutation(
    trpc.delete_service.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess({ name }) {
        toast(`Deleted ${name}.`);
        router.replace("/services");
      },
    }),
  );
  const parts = `${formatCount(service.tool_count, "tool")}${service.auth_type ? ", its credential" : ""}`;
  return (
    <ConfirmDialog
      title={`Delete ${service.name}?`}
      consequence={`This deletes its ${parts} and every member's rules for it. Agents that use it will fail from their next call. Past calls stay in the log. This can't be undone.`}
      confirmLabel="Delete service"
      pending={remove.isPending || remove.isSuccess}
      error={remove.error ? failureOf(remove.error).message : undefined}
      onConfirm={() => remove.mutate({ service: service.name })}
      onClose={onClose}
    />
  );
}
