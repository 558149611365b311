"use client";

import { useQuery } from "@tanstack/react-query";
import { LoaderCircle, Plus } from "lucide-react";
import { useState } from "react";
import { AddServiceDialog } from "@/components/add-service/add-service-dialog";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { ConnectGuide, type NewKey } from "@/components/connect/connect-guide";
import { useT } from "@/components/i18n/use-t";
import { CreateKeyDialog } from "@/components/keys/create-key-dialog";
import { livePollMs } from "@/components/logs/log-params";
import { CreateAgentDialog } from "@/components/members/create-agent-dialog";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { ChecklistStep } from "./checklist-step";
import { visibleActivity } from "./home-queries";
import { RecentCalls } from "./recent-calls";

function WaitingForCall() {
  const t = useT();
  return (
    <p role="status" className="flex items-center gap-2 p-3 text-muted">
      <LoaderCircle className="size-4 animate-spin" />
      {t("Waiting for the first call…")}
    </p>
  );
}

export function Checklist({ onFinish }: { onFinish: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const progress = useQuery(
    trpc.get_setup_progress.queryOptions(
      {},
      {
        refetchInterval: ({ state }) => !state.data?.has_call && livePollMs,
      },
    ),
  );
  return (
    <Page title={t("Get started")} description={t("Four steps to your first governed call.")}>
      <QueryView query={progress}>{(loaded) => <Steps progress={loaded} onFinish={onFinish} />}</QueryView>
    </Page>
  );
}

function Steps({ progress, onFinish }: { progress: Outputs["get_setup_progress"]; onFinish: () => void }) {
  const t = useT();
  const [dialog, setDialog] = useState<"service" | "agent" | "key">();
  const [usesBuiltins, setUsesBuiltins] = useState(false);
  const [signsIn, setSignsIn] = useState(false);
  const [newKey, setNewKey] = useState<NewKey>();
  const lastAgentPage = { kind: "agent", offset: Math.max(progress.agent_count - 1, 0), limit: 1 } as const;
  const newestAgent = useQuery(useTRPC().list_users.queryOptions(lastAgentPage)).data?.users[0];
  const seesCalls = visibleActivity(useViewer().me).calls;
  const close = () => setDialog(undefined);

  const hasAgent = progress.agent_count > 0;
  const hasOwnService = progress.service_count > 0;
  const hasService = hasOwnService || usesBuiltins || hasAgent;
  const isDone = progress.has_call;
  const hasCaller = hasAgent || signsIn;
  const isReady = isDone || (hasService && hasCaller);
  const showsGuide = newKey !== undefined || signsIn;
  const hasLostKey = isReady && !showsGuide && !isDone;
  const stateOf = (done: boolean, reached: boolean) => (done ? "done" : reached ? "current" : "later");

  return (
    <>
      <ol className="mt-2 max-w-3xl">
        <ChecklistStep
          number={1}
          title={t("Add a service")}
          state={stateOf(hasService, true)}
          description={
            hasOwnService
              ? t(
                  "{services, plural, one {# service} other {# services}} with {tools, plural, one {# tool} other {# tools}}.",
                  { services: progress.service_count, tools: progress.tool_count },
                )
              : t(
                  "An MCP server, any API, or an account such as Gmail or GitHub. Agents never hold its credential. Hacker News and Wikimedia Commons work already.",
                )
          }
        >
          {!hasOwnService && (
            <div className="flex flex-wrap gap-2">
              <Button variant={hasService ? undefined : "primary"} icon={Plus} onClick={() => setDialog("service")}>
                {t("Add service")}
              </Button>
              <ButtonLink href="/connections">{t("Connect an account")}</ButtonLink>
              {!hasService && <Button onClick={() => setUsesBuiltins(true)}>{t("Start with Hacker News")}</Button>}
            </div>
          )}
        </ChecklistStep>
        <ChecklistStep
          number={2}
          title={t("Create an agent and its key")}
          state={stateOf(hasCaller, hasService)}
          description={
            hasAgent
              ? t("{count, plural, one {# agent} other {# agents}} created.", { count: progress.agent_count })
              : t("Choose which services it may use. A client of your own needs no key: it can sign in as you.")
          }
        >
          {hasService && !hasAgent && (
            <div className="flex flex-wrap gap-2">
              <Button variant={signsIn ? undefined : "primary"} icon={Plus} onClick={() => setDialog("agent")}>
                {t("Create agent")}
              </Button>
              {!signsIn && <Button onClick={() => setSignsIn(true)}>{t("Connect as myself")}</Button>}
            </div>
          )}
        </ChecklistStep>
        <ChecklistStep
          number={3}
          title={t("Connect a client")}
          state={stateOf(isDone, isReady)}
          description={
            hasLostKey
              ? t("A key is shown only once. If you no longer have yours, create another.")
              : t("One step gives Claude, Cursor, VS Code or Codex every tool that its member may use.")
          }
        >
          {showsGuide && <ConnectGuide newKey={newKey} />}
          {hasLostKey && <Button onClick={() => setDialog("key")}>{t("Create another key")}</Button>}
        </ChecklistStep>
        <ChecklistStep
          number={4}
          title={t("See the first call")}
          state={stateOf(isDone, false)}
          description={
            isDone
              ? t("It worked. Every call is checked against your rules and recorded like this.")
              : t("Calls and refusals appear here as they happen.")
          }
        >
          {isReady && (
            <>
              {seesCalls ? <RecentCalls empty={<WaitingForCall />} /> : !isDone && <WaitingForCall />}
              {isDone && (
                <Button variant="primary" onClick={onFinish}>
                  {t("Finish setup")}
                </Button>
              )}
            </>
          )}
        </ChecklistStep>
      </ol>
      {dialog === "service" && <AddServiceDialog onAdded={close} onClose={close} />}
      {dialog === "agent" && <CreateAgentDialog grantsOnlyService onCreated={setNewKey} onClose={close} />}
      {dialog === "key" && <CreateKeyDialog owner={newestAgent} onCreated={setNewKey} onClose={close} />}
    </>
  );
}
