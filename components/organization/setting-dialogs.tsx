"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { NameField } from "@/components/ui/name-field";

function useOrganizationUpdate(onSaved: () => void) {
  const t = useT();
  const update = useMutation(
    useTRPC().update_organization.mutationOptions({
      onSuccess({ shortened_key_count: count }) {
        if (count > 0) toast(t("{count, plural, one {# key} other {# keys}} will now expire sooner.", { count }));
        onSaved();
      },
    }),
  );
  return {
    organization: useViewer().me.organization,
    update,
    ...formErrorsOf(update.error, ["name", "max_key_lifetime_days"]),
  };
}

export function RenameOrganizationDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const { organization, update, fields, general } = useOrganizationUpdate(onClose);
  return (
    <FormDialog
      title={t("Rename the organization")}
      description={t("Members see the name in the dashboard and in invitations.")}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={general}
      onSubmit={(values) => update.mutate({ name: values.text("name") })}
      onClose={onClose}
    >
      <NameField defaultValue={organization.name} error={fields.name} />
    </FormDialog>
  );
}

export function KeyLifetimeDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const { organization, update, fields, general } = useOrganizationUpdate(onClose);
  return (
    <FormDialog
      title={t("Longest key lifetime")}
      description={t(
        "Keys that exist, agents' too, get at most this many days from now. Lifting the limit later doesn't extend them again.",
      )}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={general}
      onSubmit={(values) => update.mutate({ max_key_lifetime_days: values.optionalNumber("days") ?? null })}
      onClose={onClose}
    >
      <Field label={t("Days")} hint={t("Leave it empty for no limit.")} error={fields.max_key_lifetime_days}>
        <Input name="days" type="number" min={1} max={3650} defaultValue={organization.max_key_lifetime_days ?? ""} />
      </Field>
    </FormDialog>
  );
}

export function ForceConfirmationDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const { organization, update, general } = useOrganizationUpdate(onClose);
  const [forces] = useState(!organization.force_confirmation);
  return (
    <ConfirmDialog
      title={forces ? t("Force confirmation on all keys?") : t("Let each key decide?")}
      consequence={
        forces
          ? t(
              "From the next call, a write runs only once its caller confirms it. Scripts that don't confirm will stop writing.",
            )
          : t("Keys that were made without confirmation will write at once again.")
      }
      confirmLabel={forces ? t("Force confirmation") : t("Let each key decide")}
      destructive={false}
      pending={update.isPending}
      error={general}
      onConfirm={() => update.mutate({ force_confirmation: forces })}
      onClose={onClose}
    />
  );
}
