"use client";

import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { CredentialFields, readCredential } from "./credential-fields";

export function CredentialDialog({ service, onClose }: { service: Service; onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const update = useMutation(
    trpc.update_service.mutationOptions({
      onSuccess({ auth_type }) {
        toast(auth_type ? t("Credential saved.") : t("Credential removed."));
        onClose();
      },
    }),
  );
  const { fields, general } = formErrorsOf(update.error, ["auth"]);
  return (
    <Dialog
      title={t("Credential for {name}", { name: service.name })}
      description={t("It is a shared connection, used from the next call. Choose None to remove it.")}
      onClose={onClose}
    >
      <Form onSubmit={(values) => update.mutate({ service: service.name, auth: readCredential(values) ?? null })}>
        <CredentialFields
          kind={service.kind}
          initial={{ type: service.auth_type ?? "bearer" }}
          replaces={service.auth_type}
          error={fields.auth}
        />
        {service.auth_type && (
          <p className="text-muted">{t("Nothing of the saved credential is kept, so give every field again.")}</p>
        )}
        {general && <Notice tone="danger">{general}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={update.isPending}>
            {t("Save")}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
