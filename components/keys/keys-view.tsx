"use client";

import { Page } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { CreateKeyButton } from "./create-key-button";
import { keyListParams } from "./key-params";
import { KeyTable } from "./key-table";

export function KeysView() {
  return (
    <Page
      title="Keys"
      description={
        <>
          What clients send to act as a person or an agent, over MCP and REST. Clients that sign in are under{" "}
          <TextLink href="/apps">Connected apps</TextLink>.
        </>
      }
      actions={<CreateKeyButton />}
    >
      <UnreadableParams params={keyListParams} />
      <KeyTable mayCreate />
    </Page>
  );
}
