"use client";

import { Cable } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { ButtonLink } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { appListParams } from "./app-params";
import { AppTable } from "./app-table";

export function AppsView() {
  const t = useT();
  return (
    <Page
      title={t("Connected apps")}
      description={t(
        "Clients and devices that a person has signed in to. Each acts as that person, within its own limits.",
      )}
      actions={
        <ButtonLink href="/connect" prefetch={false} variant="primary" icon={Cable}>
          {t("Connect a client")}
        </ButtonLink>
      }
    >
      <UnreadableParams params={appListParams} />
      <AppTable />
    </Page>
  );
}
