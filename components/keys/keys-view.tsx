"use client";

import { useT } from "@/components/i18n/use-t";
import { Page } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { CreateKeyButton } from "./create-key-button";
import { keyListParams } from "./key-params";
import { KeyTable } from "./key-table";

export function KeysView() {
  const t = useT();
  return (
    <Page
      title={t("Keys")}
      description={t.rich(
        "What clients send to act as a person or an agent, over MCP and REST. Clients that sign in are under <link>Connected apps</link>.",
        { link: (text) => <TextLink href="/apps">{text}</TextLink> },
      )}
      actions={<CreateKeyButton />}
    >
      <UnreadableParams params={keyListParams} />
      <KeyTable mayCreate />
    </Page>
  );
}
