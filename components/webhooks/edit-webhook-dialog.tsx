"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { FormDialog } from "@/components/ui/form-dialog";
import { NameField } from "@/components/ui/name-field";
import { chosenEvents, EventChoices } from "./event-choices";

export function EditWebhookDialog({ webhook, onClose }: { webhook: Outputs["update_webhook"]; onClose: () => void }) {
  const t = useT();
  const update = useMutation(useTRPC().update_webhook.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(update.error, ["name", "events"]);
  const { webhook_id, name, events } = webhook;
  return (
    <FormDialog
      title={t("Edit {name}", { name })}
      description={t("For another address or format, add a new webhook.")}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={general}
      onSubmit={(values) => update.mutate({ webhook_id, name: values.text("name"), events: chosenEvents(values) })}
      onClose={onClose}
    >
      <NameField defaultValue={name} error={fields.name} />
      <EventChoices chosen={events} error={fields.events} />
    </FormDialog>
  );
}
