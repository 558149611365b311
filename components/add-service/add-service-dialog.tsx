"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { Dialog } from "@/components/ui/dialog";
import { formatCount } from "@/components/ui/format";
import { AddServiceForm, type Draft } from "./add-service-form";
import { newProgressId } from "./import-progress";
import { ServicePreview } from "./service-preview";

interface AddServiceDialogProps {
  /** Of a configuration's servers, only for the last. */
  onAdded: (name: string) => void;
  onClose: () => void;
}

/** The form, then the dry run's answer. The form stays mounted behind the preview, so Back loses nothing. */
export function AddServiceDialog({ onAdded, onClose }: AddServiceDialogProps) {
  const preview = useMutation(useTRPC().add_service.mutationOptions({ meta: { skipRefresh: true } }));
  const [draft, setDraft] = useState<Draft>({ input: {} });
  const [addedEntries, setAddedEntries] = useState<string[]>([]);

  function startPreview(next: Draft) {
    setDraft(next);
    preview.mutate({ ...next.input, dry_run: true, progress_id: newProgressId() });
  }

  function goOn(name: string): void {
    if (draft.entryName === undefined) return onAdded(name);
    setAddedEntries([...addedEntries, draft.entryName]);
    preview.reset();
  }

  const description = preview.isSuccess
    ? `Found ${formatCount(preview.data.tool_count, "tool")}. Nothing is saved until you add the service.`
    : "Toolgate reads its tools, and shows them before anything is saved.";

  return (
    <Dialog title="Add a service" description={description} wide onClose={onClose}>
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
