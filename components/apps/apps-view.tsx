"use client";

import { Cable } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { appListParams } from "./app-params";
import { AppTable } from "./app-table";

export function AppsView() {
  return (
    <Page
      title="Connected apps"
      description="Clients and devices that a person has signed in to. Each acts as that person, within its own limits."
      actions={
        <ButtonLink href="/connect" prefetch={false} variant="primary" icon={Cable}>
          Connect a client
        </ButtonLink>
      }
    >
      <UnreadableParams params={appListParams} />
      <AppTable />
    </Page>
  );
}
