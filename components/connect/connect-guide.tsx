"use client";

import { useState } from "react";
import { useViewer } from "@/components/shell/viewer";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { Tabs } from "@/components/ui/tabs";
import { connectSnippets } from "./connect-snippets";
import { useSampleCall } from "./use-sample-call";

/** Lives only in the page's memory: never in the address or in storage. */
export interface NewKey {
  apiKey: string;
  owner: { user_id: string; name: string };
}

export function ConnectGuide({ newKey: { apiKey, owner } }: { newKey: NewKey }) {
  const { publicUrl } = useViewer();
  const [client, setClient] = useState("claude-code");
  const sampleCall = useSampleCall(owner.user_id);
  const tabs = connectSnippets(publicUrl, apiKey, sampleCall).map(({ value, label, instruction, code }) => ({
    value,
    label,
    content: (
      <>
        <p className="text-muted">
          <Prose text={instruction} />
        </p>
        <CodeBlock code={code} label={`${label} setup`} />
      </>
    ),
  }));
  return (
    <div className="flex flex-col gap-3">
      <Notice tone="warning">Copy the key now. Toolgate keeps only its hash, so it can't be shown again.</Notice>
      <CodeBlock code={apiKey} label="API key" />
      <Tabs label="Client" value={client} tabs={tabs} onChange={setClient} />
      <p className="text-muted">
        <Prose text="Agents find tools by searching. To list a service's tools directly too, add `?expose=` and its name to the MCP address." />
      </p>
    </div>
  );
}
