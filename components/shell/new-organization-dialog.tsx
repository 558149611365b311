"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Form } from "@/components/ui/form";
import { NameField } from "@/components/ui/name-field";
import { Notice } from "@/components/ui/notice";
import { useSwitchOrganization } from "./use-switch-organization";

export function NewOrganizationDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const switchOrganization = useSwitchOrganization();
  const create = useMutation(
    trpc.create_organization.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess: (created) => switchOrganization(created.organization_id),
    }),
  );
  const { fields, general } = formErrorsOf(create.error, ["name"]);
  return (
    <Dialog
      title={t("New organization")}
      description={t("It has its own services, members, keys and log. You will be its owner.")}
      onClose={onClose}
    >
      <Form onSubmit={(values) => create.mutate({ name: values.text("name") })}>
        <NameField error={fields.name} />
        {general && <Notice tone="danger">{general}</Notice>}
        <DialogActions>
          <DialogCancel />
          <Button type="submit" variant="primary" pending={create.isPending || create.isSuccess}>
            {t("Create organization")}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
