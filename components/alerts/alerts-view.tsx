"use client";

import { useMutation } from "@tanstack/react-query";
import { Plus, RefreshCw } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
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
  const t = useT();
  const mayManage = useViewer().may("alerts:Manage");
  const dialog = useCreateDialog();
  const [{ tab }, setParams] = useQueryStates({ ...alertParams, peek: parseAsString });
  const check = useMutation(
    useTRPC().check_alerts.mutationOptions({
      onSuccess: ({ total }) =>
        void toast(t("Checked: {count, plural, one {# open alert} other {# open alerts}}.", { count: total })),
      onError: toastFailure,
    }),
  );
  const action =
    tab === "webhooks" ? (
      <Button variant="primary" icon={Plus} onClick={dialog.open}>
        {t("Add webhook")}
      </Button>
    ) : (
      <Button icon={RefreshCw} pending={check.isPending} onClick={() => check.mutate({})}>
        {t("Check now")}
      </Button>
    );
  return (
    <Page
      title={t("Alerts")}
      description={t("What needs an admin's attention. Checked every five minutes.")}
      actions={mayManage && action}
    >
      <UnreadableParams params={alertParams} />
      <Tabs
        label={t("Alerts")}
        value={tab}
        onChange={(next) => void setParams({ tab: next, page: null, peek: null })}
        tabs={[
          { value: "alerts", label: t("Alerts"), content: <AlertList mayManage={mayManage} /> },
          { value: "settings", label: t("Settings"), content: <AlertSettings mayManage={mayManage} /> },
          {
            value: "webhooks",
            label: t("Webhooks"),
            content: <WebhookList onCreate={mayManage ? dialog.open : undefined} />,
          },
        ]}
      />
      {dialog.isOpen && mayManage && <WebhookDialog subject="alert" onClose={dialog.close} />}
    </Page>
  );
}
