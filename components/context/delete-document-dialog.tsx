"use client";

import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import type { ContextDocument } from "./context-params";

interface DeleteDocumentDialogProps {
  document: ContextDocument;
  onDeleted: () => Promise<unknown>;
  onClose: () => void;
}

export function DeleteDocumentDialog({ document: { layer, name }, onDeleted, onClose }: DeleteDocumentDialogProps) {
  const remove = useMutation(
    useTRPC().delete_context_document.mutationOptions({
      meta: { beforeRefresh: onDeleted },
      onSuccess: () => void toast(`Deleted ${name}.`),
    }),
  );
  return (
    <ConfirmDialog
      title={`Delete ${name}?`}
      consequence="Agents no longer get it. Its history goes too, so it can't be restored."
      confirmLabel="Delete document"
      pending={remove.isPending}
      error={failureMessageOf(remove.error)}
      onConfirm={() => remove.mutate({ layer, document: name })}
      onClose={onClose}
    />
  );
}
