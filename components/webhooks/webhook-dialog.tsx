"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Choice } from "@/components/ui/choice";
import { CodeBlock } from "@/components/ui/code-block";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormRow } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { NameField } from "@/components/ui/name-field";
import { Notice } from "@/components/ui/notice";
import { ResultDialog } from "@/components/ui/result-dialog";
import { chosenEvents, EventChoices, webhookEvents } from "./event-choices";

export const formatLabels = { slack: msg("Slack message"), standard: msg("Signed JSON") };

/** It starts with the events of `subject`. */
export function WebhookDialog({ subject, onClose }: { subject: "approval" | "alert"; onClose: () => void }) {
  const t = useT();
  const { me } = useViewer();
  const create = useMutation(useTRPC().create_webhook.mutationOptions());
  const { fields, general } = formErrorsOf(create.error, ["name", "url", "events"]);
  if (create.data) {
    const { name, secret, warnings } = create.data;
    return (
      <ResultDialog
        title={t("Added {name}", { name })}
        description={
          secret
            ? t("Verify its messages with this secret and a Standard Webhooks library. It is shown only now.")
            : t("Send it a test from its details.")
        }
        onClose={onClose}
      >
        {secret && <CodeBlock code={secret} label={t("signing secret")} />}
        {warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
      </ResultDialog>
    );
  }
  return (
    <FormDialog
      title={t("Add a webhook")}
      description={t("It is told of the events that you choose, each with a link. It never gets a call's arguments.")}
      submitLabel={t("Add webhook")}
      wide
      pending={create.isPending}
      error={general}
      onSubmit={(values) =>
        create.mutate({
          name: values.text("name"),
          url: values.text("url"),
          format: values.text("format") === "slack" ? "slack" : "standard",
          events: chosenEvents(values),
          allow_private_network: values.isChecked("allow_private_network"),
        })
      }
      onClose={onClose}
    >
      <NameField placeholder={t("Finance channel")} error={fields.name} />
      <Field label={t("Address")} hint={t("Kept as a secret. Only its host is shown again.")} error={fields.url}>
        <Input name="url" required placeholder="https://hooks.slack.com/services/…" />
      </Field>
      <FieldGroup legend={t("Format")}>
        <FormRow>
          <Choice
            card
            type="radio"
            name="format"
            value="slack"
            label={t(formatLabels.slack)}
            hint={t("For a channel's incoming webhook.")}
            defaultChecked
          />
          <Choice
            card
            type="radio"
            name="format"
            value="standard"
            label={t(formatLabels.standard)}
            hint={t("For a program of your own.")}
          />
        </FormRow>
      </FieldGroup>
      <EventChoices chosen={webhookEvents.filter((event) => event.startsWith(subject))} error={fields.events} />
      {me.is_operator && (
        <Choice type="checkbox" name="allow_private_network" label={t("It is on a private network")} />
      )}
    </FormDialog>
  );
}
