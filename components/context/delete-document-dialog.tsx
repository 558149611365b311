"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import type { ContextDocument } from "./context-params";

interface DeleteDocumentDialogProps {
  document: ContextDocument;
  onDeleted: () => Promise<unknown>;
  onClose: () => void;
}

export function DeleteDocumentDialog({ document, onDeleted, onClose }: DeleteDocumentDialogProps) {
  const t = useT();
  const { layer, name, version } = document;
  const [trpc, queries] = [useTRPC(), useQueryClient()];
  const remove = useMutation(
    trpc.delete_context_document.mutationOptions({
      meta: { beforeRefresh: onDeleted },
      onSuccess: () => void toast(t("Deleted {name}.", { name })),
      onError: () => void queries.invalidateQueries(trpc.get_context.pathFilter()),
    }),
  );
  return (
    <ConfirmDialog
      title={t("Delete {name}?", { name })}
      consequence={t("Agents no longer get it. Its history goes too, so it can't be restored.")}
      confirmLabel={t("Delete document")}
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ layer, document: name, expected_version: version })}
      onClose={onClose}
    />
  );
}
