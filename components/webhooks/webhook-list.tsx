"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import type { Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { RelativeTime } from "@/components/ui/time";
import { EditWebhookDialog } from "./edit-webhook-dialog";
import { actionFor, eventLabels } from "./event-choices";
import { formatLabels } from "./webhook-dialog";

type Webhook = Outputs["list_webhooks"]["webhooks"][number];

function LastOutcome({ last_attempt_at, last_failure }: Webhook) {
  const t = useT();
  if (!last_attempt_at) return <Badge>{t("None yet")}</Badge>;
  return (
    <Badge dot tone={last_failure ? "danger" : "success"}>
      {last_failure ? t("Failed") : t("Delivered")}
    </Badge>
  );
}

const listEvents = (t: Translate, { events }: Webhook) =>
  t.list(
    events.map((event) => t(eventLabels[event])),
    "commas",
  );

const columns = (t: Translate): Column<Webhook>[] => [
  { header: t("Name"), cell: (webhook) => <span className="font-medium">{webhook.name}</span> },
  { header: t("Host"), show: "medium", muted: true, cell: (webhook) => webhook.origin },
  { header: t("Events"), show: "wide", muted: true, cell: (webhook) => listEvents(t, webhook) },
  { header: t("Last message"), width: "w-32", cell: (webhook) => <LastOutcome {...webhook} /> },
];

export function WebhookList({ onCreate }: { onCreate?: () => void }) {
  const t = useT();
  const list = useQuery(useTRPC().list_webhooks.queryOptions({}));
  return (
    <QueryView query={list}>
      {({ webhooks }) => (
        <PeekTable
          label={t("Webhooks")}
          rows={webhooks}
          rowId={(webhook) => webhook.webhook_id}
          columns={columns(t)}
          empty={
            <EmptyState
              icon={WebhookIcon}
              title={t("No webhooks")}
              action={onCreate && <Button onClick={onCreate}>{t("Add the first webhook")}</Button>}
            >
              {t("Tell a Slack channel or a program when a call waits for approval, or an alert is raised.")}
            </EmptyState>
          }
          peekLabel={t("Webhook details")}
          peek={(_id, webhook) => webhook && { title: webhook.name, content: <WebhookPeek webhook={webhook} /> }}
        />
      )}
    </QueryView>
  );
}

function WebhookPeek({ webhook }: { webhook: Webhook }) {
  const t = useT();
  const trpc = useTRPC();
  const { may } = useViewer();
  const [isDeleting, setDeleting] = useState(false);
  const [isEditing, setEditing] = useState(false);
  const { webhook_id, name, last_attempt_at, last_failure } = webhook;
  const test = useMutation(
    trpc.test_webhook.mutationOptions({
      onSuccess({ delivered }) {
        if (delivered) toast(t("The test was delivered."));
        else toast.error(t("The test failed."));
      },
      onError: toastFailure,
    }),
  );
  const remove = useMutation(
    trpc.delete_webhook.mutationOptions({ onSuccess: () => void toast(t("Deleted {name}.", { name })) }),
  );
  return (
    <>
      {last_failure && (
        <Notice tone="danger" title={t("Its last message failed")}>
          {last_failure}
        </Notice>
      )}
      <Facts>
        <Fact label={t("Host")}>{webhook.origin}</Fact>
        <Fact label={t("Format")}>{t(formatLabels[webhook.format])}</Fact>
        <Fact label={t("Events")}>{listEvents(t, webhook)}</Fact>
        <Fact label={t("Last message")}>
          <LastOutcome {...webhook} /> {last_attempt_at && <RelativeTime at={last_attempt_at} />}
        </Fact>
      </Facts>
      {webhook.events.every((event) => may(actionFor(event))) && (
        <Toolbar>
          <Button pending={test.isPending} onClick={() => test.mutate({ webhook_id })}>
            {t("Send a test")}
          </Button>
          <Button onClick={() => setEditing(true)}>{t("Edit")}</Button>
          <Button variant="caution" onClick={() => setDeleting(true)}>
            {t("Delete webhook")}
          </Button>
        </Toolbar>
      )}
      {isEditing && <EditWebhookDialog webhook={webhook} onClose={() => setEditing(false)} />}
      {isDeleting && (
        <ConfirmDialog
          title={t("Delete {name}?", { name })}
          consequence={t("It gets no more messages. Approvals and alerts still show in the dashboard.")}
          confirmLabel={t("Delete webhook")}
          pending={remove.isPending}
          error={failureMessageOf(remove.error)}
          onConfirm={() => remove.mutate({ webhook_id })}
          onClose={() => setDeleting(false)}
        />
      )}
    </>
  );
}
