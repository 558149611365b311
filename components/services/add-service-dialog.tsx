"use client";

import { useMutation } from "@tanstack/react-query";
import { failureOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { AddServiceForm } from "./add-service-form";
import { ImportWarnings } from "./import-warnings";
import { defaultAccessLabels } from "./service-labels";
import { ToolSummaries } from "./tool-summaries";

interface AddServiceDialogProps {
  onAdded: (name: string) => void;
  onClose: () => void;
}

/** The form, then the dry run's answer. The form stays mounted behind the preview, so Back loses nothing. */
export function AddServiceDialog({ onAdded, onClose }: AddServiceDialogProps) {
  const trpc = useTRPC();
  const preview = useMutation(trpc.add_service.mutationOptions({ meta: { skipRefresh: true } }));
  const save = useMutation(trpc.add_service.mutationOptions({ onSuccess: ({ name }) => onAdded(name) }));

  function backToForm() {
    preview.reset();
    save.reset();
  }

  const description = preview.isSuccess
    ? `Found ${formatCount(preview.data.tool_count, "tool")}. Nothing is saved until you add the service.`
    : "Toolgate reads its tools, and shows them before anything is saved.";

  return (
    <Dialog title="Add a service" description={description} wide onClose={onClose}>
      <AddServiceForm
        hidden={preview.isSuccess}
        pending={preview.isPending}
        error={preview.error}
        onSubmit={(input) => preview.mutate({ ...input, dry_run: true })}
      />
      {preview.isSuccess && (
        <div className="flex flex-col gap-4">
          <Facts>
            <Fact label="Name">{preview.data.name}</Fact>
            <Fact label="Calls go to">
              <code className="text-xs">{preview.data.url}</code>
            </Fact>
            <Fact label="Who may use it">{defaultAccessLabels[preview.variables?.default_access ?? "admins"]}</Fact>
          </Facts>
          <ImportWarnings warnings={preview.data.warnings} unfolded />
          <ToolSummaries tools={preview.data.tools ?? []} total={preview.data.tool_count} />
          {save.error && <Notice tone="danger">{failureOf(save.error).message}</Notice>}
          <DialogActions>
            <Button onClick={backToForm}>Back</Button>
            <Button
              variant="primary"
              autoFocus
              pending={save.isPending || save.isSuccess}
              onClick={() => save.mutate({ ...preview.variables, dry_run: false })}
            >
              Add service
            </Button>
          </DialogActions>
        </div>
      )}
    </Dialog>
  );
}
