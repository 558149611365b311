"use client";

import { Tabs } from "radix-ui";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { clients } from "@/server/core/clients/clients";
import { ClientSetup } from "./client-setup";
import { clientText, httpWarningOf } from "./client-words";
import { CurlSetup } from "./curl-setup";

/** Lives only in the page's memory: never in the address or in storage. */
export interface NewKey {
  apiKey: string;
  owner: { user_id: string; name: string };
}

interface ConnectGuideProps {
  /** Without one, the client signs in. */
  newKey?: NewKey;
  /** For a page that keeps the choice in its address. */
  choice?: { value: string; onValueChange: (id: string) => void };
}

export function ConnectGuide({ newKey, choice }: ConnectGuideProps) {
  const t = useT();
  const warning = httpWarningOf(t, useViewer().publicUrl);
  const tabs = [
    ...clients.map((client) => ({ ...client, content: <ClientSetup client={client} apiKey={newKey?.apiKey} /> })),
    ...(newKey
      ? [{ id: "curl", name: "curl", content: <CurlSetup apiKey={newKey.apiKey} userId={newKey.owner.user_id} /> }]
      : []),
  ];
  return (
    <div className="flex flex-col gap-3">
      {newKey && (
        <>
          <Notice tone="warning">
            {t("Copy the key now. Toolgate keeps only its hash, so it can't be shown again.")}
          </Notice>
          <CodeBlock code={newKey.apiKey} label={t("API key")} />
        </>
      )}
      {warning && <Notice tone="warning">{warning}</Notice>}
      <Tabs.Root defaultValue={tabs[0]?.id} {...choice} className="min-w-0">
        <Tabs.List aria-label={t("Client")} className="flex flex-wrap gap-1.5">
          {tabs.map(({ id, name }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              className="h-8 rounded-md border border-border-strong px-2.5 font-medium hover:bg-subtle aria-selected:border-accent aria-selected:bg-accent-soft aria-selected:text-accent-text"
            >
              {clientText(t, name)}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {tabs.map(({ id, content }) => (
          <Tabs.Content key={id} value={id} className="mt-4 flex flex-col gap-3 rounded-md">
            {content}
          </Tabs.Content>
        ))}
      </Tabs.Root>
      <p className="text-muted">
        <Prose
          text={t(
            "Agents find tools by searching. To list a service's tools directly too, add `?expose=` and its name to the MCP address.",
          )}
        />
      </p>
    </div>
  );
}
