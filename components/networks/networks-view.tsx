"use client";

import { useSuspenseQuery } from "@tanstack/react-query";
import { Network, Plus } from "lucide-react";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { AgentCard } from "./agent-card";
import { AddAgentDialog, TokenDialog, type NewToken } from "./agent-dialogs";

const pollMs = 2000;

export function NetworksView() {
  const t = useT();
  const manages = useViewer().may("services:Manage");
  const query = useTRPC().list_network_agents.queryOptions({}, { refetchInterval: pollMs });
  const agents = useSuspenseQuery(query).data.network_agents;
  const adding = useCreateDialog();
  const [made, setMade] = useState<NewToken>();
  const addButton = manages && (
    <Button variant="primary" icon={Plus} onClick={adding.open}>
      {t("Add a data-plane agent")}
    </Button>
  );
  return (
    <Page
      title={t("Private networks")}
      description={t(
        "A data-plane agent dials out from inside a network, makes its services' calls, and reads their secrets there.",
      )}
      actions={agents.length > 0 && addButton}
    >
      {agents.length === 0 && (
        <div className="rounded-lg border">
          <EmptyState icon={Network} title={t("No data-plane agent yet")} action={addButton}>
            {t("Reach a database or an internal API with no open port, and no password stored in Toolgate.")}
          </EmptyState>
        </div>
      )}
      {agents.map((agent) => (
        <AgentCard key={agent.network_agent_id} agent={agent} manages={manages} onToken={setMade} />
      ))}
      {manages && adding.isOpen && <AddAgentDialog onToken={setMade} onClose={adding.close} />}
      {made && (
        <TokenDialog
          made={made}
          isConnected={agents.some(({ name, status }) => name === made.name && status === "online")}
          onClose={() => setMade(undefined)}
        />
      )}
    </Page>
  );
}
