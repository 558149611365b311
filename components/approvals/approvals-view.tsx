"use client";

import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useQueryStates } from "nuqs";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Tabs } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { approvalListInput, approvalParams, confirmationListInput, inboxPollMs, runIdOfPeek } from "./approval-params";
import { ApprovalPeek, ApprovalPeekTitle } from "./approval-peek";
import { StateBadge } from "./approval-state";
import { ConfirmationPeek, ConfirmationPeekTitle } from "./confirmation-peek";
import { describeStep, rowOfApproval, rowsOfRun, type InboxRow } from "./inbox-rows";

const columns = (t: Translate): Column<InboxRow>[] => [
  {
    header: t("Tool"),
    cell: ({ tool_name, workflow, user_name }) => (
      <>
        <code className="text-xs">{tool_name}</code>
        <span className="block truncate text-xs text-muted @md:hidden">{user_name}</span>
        {workflow && <span className="block truncate text-xs text-muted">{describeStep(t, workflow)}</span>}
      </>
    ),
  },
  { header: t("Requested by"), show: "medium", cell: (row) => row.user_name },
  { header: t("Rule"), show: "wide", muted: true, cell: (row) => row.reason },
  { header: t("State"), width: "w-40", cell: (row) => <StateBadge state={row.state} /> },
  {
    header: t("Requested"),
    width: "w-28",
    show: "wide",
    align: "right",
    muted: true,
    cell: (row) => <RelativeTime at={row.requested_at} />,
  },
];

const views = {
  waiting: {
    label: msg("Waiting for you"),
    empty: msg("Nothing waits for you"),
    hint: msg(
      "A call appears here when a consent rule demands an approval that you can give, or when a workflow of yours needs your confirmation.",
    ),
  },
  past: {
    label: msg("History"),
    empty: msg("No past requests"),
    hint: msg("Requests move here once they are decided or expire."),
  },
  mine: {
    label: msg("Your requests"),
    empty: msg("No requests of yours"),
    hint: msg("Your calls that need an approval appear here, and those of the agents that you answer for."),
  },
};

export function ApprovalsView() {
  const t = useT();
  const [{ view }, setParams] = useQueryStates(approvalParams);
  const tabs = (["waiting", "past", "mine"] as const).map((value) => ({
    value,
    label: t(views[value].label),
    content: <ApprovalList />,
  }));
  return (
    <Page title={t("Approvals")} description={t("Calls that a person must approve before they run.")}>
      <UnreadableParams params={approvalParams} />
      <Tabs
        label={t("Approvals")}
        value={view}
        tabs={tabs}
        onChange={(next) => void setParams({ view: next, page: null })}
      />
    </Page>
  );
}

function peekOf(id: string) {
  const runId = runIdOfPeek(id);
  return runId
    ? { title: <ConfirmationPeekTitle runId={runId} />, content: <ConfirmationPeek runId={runId} /> }
    : { title: <ApprovalPeekTitle id={id} />, content: <ApprovalPeek id={id} /> };
}

function ApprovalList() {
  const t = useT();
  const { may } = useViewer();
  const [params] = useQueryStates(approvalParams);
  const trpc = useTRPC();
  const list = useQuery(trpc.list_approvals.queryOptions(approvalListInput(params), { refetchInterval: inboxPollMs }));
  const showsRuns = params.view === "waiting" && params.page === 1;
  const waiting = useQuery(
    trpc.list_workflow_executions.queryOptions(confirmationListInput, {
      enabled: showsRuns,
      refetchInterval: inboxPollMs,
    }),
  );
  const runs = showsRuns ? waiting.data : undefined;
  const { empty, hint } = views[params.view];
  const nothing = (
    <EmptyState
      icon={Inbox}
      title={t(empty)}
      action={
        may("tool-permissions:Read") && <ButtonLink href="/consent-rules">{t("See the consent rules")}</ButtonLink>
      }
    >
      {t(hint)}
    </EmptyState>
  );
  return (
    <>
      {runs?.has_more && (
        <Notice tone="info">
          {t("{total} runs wait for your confirmation. The older ones appear as you answer these.", {
            total: runs.total,
          })}
        </Notice>
      )}
      <QueryView
        query={{
          data: list.data,
          error: list.error ?? waiting.error,
          refetch: () => Promise.all([list.refetch(), waiting.refetch()]),
        }}
      >
        {({ approvals, total }) => (
          <PeekTable
            label={t("Approvals")}
            rows={[...(runs?.executions.flatMap((run) => rowsOfRun(t, run)) ?? []), ...approvals.map(rowOfApproval)]}
            rowId={(row) => row.id}
            columns={columns(t)}
            empty={<EmptyList total={total}>{nothing}</EmptyList>}
            footer={<UrlPager total={total} />}
            peekLabel={t("Request details")}
            peek={peekOf}
          />
        )}
      </QueryView>
    </>
  );
}
