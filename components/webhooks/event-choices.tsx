"use client";

import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";

export type WebhookEvent = Outputs["list_webhooks"]["webhooks"][number]["events"][number];

export const eventLabels: Record<WebhookEvent, Message> = {
  "approval.requested": msg("Approval requested"),
  "approval.decided": msg("Approval decided"),
  "alert.raised": msg("Alert raised"),
  "alert.resolved": msg("Alert resolved"),
};
export const webhookEvents = Object.keys(eventLabels) as WebhookEvent[];

export const actionFor = (event: WebhookEvent) =>
  event.startsWith("alert") ? "alerts:Manage" : "tool-permissions:ManageOthers";

export const chosenEvents = (values: FormValues) => values.list("events") as WebhookEvent[];

export function EventChoices({ chosen, error }: { chosen: WebhookEvent[]; error?: string }) {
  const t = useT();
  const { may } = useViewer();
  return (
    <FieldGroup legend={t("Events")} error={error}>
      <FormRow>
        {webhookEvents
          .filter((event) => may(actionFor(event)))
          .map((event) => (
            <Choice
              key={event}
              type="checkbox"
              name="events"
              value={event}
              label={t(eventLabels[event])}
              defaultChecked={chosen.includes(event)}
            />
          ))}
      </FormRow>
    </FieldGroup>
  );
}
