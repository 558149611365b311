"use client";

import { useMutation } from "@tanstack/react-query";
import { Plus, RefreshCw } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { WebhookDialog } from "@/components/webhooks/webhook-dialog";
import { WebhookList } from "@/components/webhooks/webhook-list";
import { AlertList } from "./alert-list";
import { alertParams } from "./alert-params";
import { AlertSettings } from "./alert-settings";

export function AlertsView() {
  const mayManage = useViewer().may("alerts:Manage");
  const dialog = useCreateDialog();
  const [{ tab }, setParams] = useQueryStates({ ...alertParams, peek: parseAsString });
  const check = useMutation(
    useTRPC().check_alerts.mutationOptions({
      onSuccess: ({ total }) => void toast(`Checked: ${formatCount(total, "open alert")}.`),
      onError: toastFailure,
    }),
  );
  const action =
    tab === "webhooks" ? (
      <Button variant="primary" icon={Plus} onClick={dialog.open}>
        Add webhook
      </Button>
    ) : (
      <Button icon={RefreshCw} pending={check.isPending} onClick={() => check.mutate({})}>
        Check now
      </Button>
    );
  return (
    <Page
      title="Alerts"
      description="What needs an admin's attention. Checked every five minutes."
      actions={mayManage && action}
    >
      <UnreadableParams params={alertParams} />
      <Tabs
        label="Alerts"
        value={tab}
        onChange={(next) => void setParams({ tab: next, page: null, peek: null })}
        tabs={[
          { value: "alerts", label: "Alerts", content: <AlertList mayManage={mayManage} /> },
          { value: "settings", label: "Settings", content: <AlertSettings mayManage={mayManage} /> },
          {
            value: "webhooks",
            label: "Webhooks",
            content: <WebhookList onCreate={mayManage ? dialog.open : undefined} />,
          },
        ]}
      />
      {dialog.isOpen && mayManage && <WebhookDialog subject="alert" onClose={dialog.close} />}
    </Page>
  );
}
