"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Dialog } from "@/components/ui/dialog";
import { AddServiceForm, type Draft } from "./add-service-form";
import { newProgressId } from "./import-progress";
import { describePreview, ServicePreview } from "./service-preview";
import type { AddedService } from "./use-open-added";

interface AddServiceDialogProps {
  /** Of a configuration's servers, only for the last. */
  onAdded: (added: AddedService) => void;
  onClose: () => void;
}

/** The form, then the dry run's answer. The form stays mounted behind the preview, so Back loses nothing. */
export function AddServiceDialog({ onAdded, onClose }: AddServiceDialogProps) {
  const t = useT();
  const preview = useMutation(useTRPC().add_service.mutationOptions({ meta: { skipRefresh: true } }));
  const [draft, setDraft] = useState<Draft>({ input: {} });
  const [addedEntries, setAddedEntries] = useState<string[]>([]);

  function startPreview(next: Draft) {
    setDraft(next);
    preview.mutate({ ...next.input, dry_run: true, progress_id: newProgressId() });
  }

  function goOn(added: AddedService): void {
    if (draft.entryName === undefined) return onAdded(added);
    setAddedEntries([...addedEntries, draft.entryName]);
    preview.reset();
  }

  return (
    <Dialog title={t("Add a service")} description={describePreview(t, preview.data)} wide onClose={onClose}>
      <AddServiceForm
        hidden={preview.isSuccess}
        progressId={preview.isPending ? preview.variables?.progress_id : undefined}
        error={preview.error}
        addedEntries={addedEntries}
        onEdit={preview.reset}
        onSubmit={startPreview}
      />
      {preview.isSuccess && (
        <ServicePreview draft={draft} preview={preview.data} onBack={preview.reset} onAdded={goOn} />
      )}
    </Dialog>
  );
}
