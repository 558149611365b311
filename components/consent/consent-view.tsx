"use client";

import { Plus } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { WebhookDialog } from "@/components/webhooks/webhook-dialog";
import { WebhookList } from "@/components/webhooks/webhook-list";
import { consentParams } from "./consent-params";
import { RuleDialog } from "./rule-dialog";
import { RuleList } from "./rule-list";

export function ConsentView() {
  const t = useT();
  const mayEdit = useViewer().may("tool-permissions:ManageOthers");
  const dialog = useCreateDialog();
  const [{ tab }, setParams] = useQueryStates({ ...consentParams, peek: parseAsString });
  const onCreate = mayEdit ? dialog.open : undefined;
  return (
    <Page
      title={t("Consent rules")}
      description={t("Which calls need their caller's confirmation, or a person's approval.")}
      actions={
        mayEdit && (
          <Button variant="primary" icon={Plus} onClick={dialog.open}>
            {tab === "rules" ? t("Create rule") : t("Add webhook")}
          </Button>
        )
      }
    >
      <UnreadableParams params={consentParams} />
      <Tabs
        label={t("Consent")}
        value={tab}
        onChange={(next) => void setParams({ tab: next, page: null, peek: null })}
        tabs={[
          { value: "rules", label: t("Rules"), content: <RuleList onCreate={onCreate} /> },
          { value: "webhooks", label: t("Webhooks"), content: <WebhookList onCreate={onCreate} /> },
        ]}
      />
      {dialog.isOpen && mayEdit && tab === "webhooks" && <WebhookDialog subject="approval" onClose={dialog.close} />}
      {dialog.isOpen && mayEdit && tab === "rules" && (
        <RuleDialog onSaved={(peek) => void setParams({ peek })} onClose={dialog.close} />
      )}
    </Page>
  );
}
