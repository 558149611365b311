"use client";

import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { ServiceInput } from "@/components/add-service/add-service-form";
import { ImportProgress, newProgressId } from "@/components/add-service/import-progress";
import { ImportRefusal, PrivateNetworkChoice } from "@/components/add-service/import-refusal";
import { describePreview, ServicePreview } from "@/components/add-service/service-preview";
import { useOpenAdded } from "@/components/add-service/use-open-added";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Form, type FormValues } from "@/components/ui/form";

interface ListedDialogProps {
  name: string;
  read: (values: FormValues) => ServiceInput;
  onClose: () => void;
  /** Where it is, and the fields that it needs. */
  children: ReactNode;
}

/** Adds an entry of a public list. Nothing is asked of its address until the admin has seen it. */
export function ListedDialog({ name, read, onClose, children }: ListedDialogProps) {
  const t = useT();
  const preview = useMutation(useTRPC().add_service.mutationOptions({ meta: { skipRefresh: true } }));
  const openAdded = useOpenAdded();
  const [input, setInput] = useState<ServiceInput>({});
  const [allowsPrivateNetwork, setAllowsPrivateNetwork] = useState(false);
  const progressId = preview.isPending && preview.variables?.progress_id;

  function startPreview(values: FormValues) {
    const next = { ...read(values), allow_private_network: allowsPrivateNetwork };
    setInput(next);
    preview.mutate({ ...next, dry_run: true, progress_id: newProgressId() });
  }

  return (
    <Dialog title={t("Add {name}", { name })} description={describePreview(t, preview.data)} wide onClose={onClose}>
      <Form hidden={preview.isSuccess} onSubmit={startPreview}>
        {children}
        {allowsPrivateNetwork && <PrivateNetworkChoice onRevoke={() => setAllowsPrivateNetwork(false)} />}
        {preview.error && (
          <ImportRefusal error={preview.error} onAllowPrivateNetwork={() => setAllowsPrivateNetwork(true)} />
        )}
        {progressId && <ImportProgress id={progressId} />}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={preview.isPending}>
            {t("Preview tools")}
          </Button>
        </DialogActions>
      </Form>
      {preview.isSuccess && (
        <ServicePreview draft={{ input }} preview={preview.data} onBack={preview.reset} onAdded={openAdded} />
      )}
    </Dialog>
  );
}
