"use client";

import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Tabs } from "@/components/ui/tabs";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { approvalListInput, approvalParams, inboxPollMs } from "./approval-params";
import { ApprovalPeek, ApprovalPeekTitle } from "./approval-peek";
import { StateBadge, type ApprovalRow } from "./approval-state";

const columns: Column<ApprovalRow>[] = [
  { header: "Tool", cell: (row) => <code className="font-medium">{row.tool_name}</code> },
  { header: "Requested by", show: "medium", cell: (row) => row.user_name },
  { header: "Rule", show: "wide", muted: true, cell: ({ rules }) => rules.map(({ name }) => name).join(", ") },
  { header: "State", width: "w-40", cell: (row) => <StateBadge state={row.state} /> },
  {
    header: "Requested",
    width: "w-28",
    show: "medium",
    muted: true,
    cell: (row) => <RelativeTime at={row.requested_at} />,
  },
];

const views = {
  waiting: {
    label: "Waiting for you",
    empty: "Nothing waits for you",
    hint: "A call appears here when a consent rule demands an approval that you can give.",
  },
  past: { label: "History", empty: "No past requests", hint: "Requests move here once they are decided or expire." },
  mine: {
    label: "Your requests",
    empty: "No requests of yours",
    hint: "Your calls that need an approval appear here, and those of the agents that you answer for.",
  },
};

export function ApprovalsView() {
  const [{ view }, setParams] = useQueryStates(approvalParams);
  const tabs = (["waiting", "past", "mine"] as const).map((value) => ({
    value,
    label: views[value].label,
    content: <ApprovalList />,
  }));
  return (
    <Page title="Approvals" description="Calls that a person must approve before they run.">
      <UnreadableParams params={approvalParams} />
      <Tabs
        label="Approvals"
        value={view}
        tabs={tabs}
        onChange={(next) => void setParams({ view: next, page: null })}
      />
    </Page>
  );
}

function ApprovalList() {
  const { may } = useViewer();
  const [params, setParams] = useQueryStates(approvalParams);
  const list = useQuery(
    useTRPC().list_approvals.queryOptions(approvalListInput(params), { refetchInterval: inboxPollMs }),
  );
  const { empty, hint } = views[params.view];
  const nothing = (
    <EmptyState
      icon={Inbox}
      title={empty}
      action={may("tool-permissions:Read") && <ButtonLink href="/consent-rules">See the consent rules</ButtonLink>}
    >
      {hint}
    </EmptyState>
  );
  return (
    <QueryView query={list}>
      {({ approvals, total }) => (
        <PeekTable
          label="Approvals"
          rows={approvals}
          rowId={(row) => row.approval_id}
          columns={columns}
          empty={total === 0 ? nothing : <NoMatches onClear={() => void setParams({ page: null })} />}
          footer={<UrlPager total={total} />}
          peekLabel="Request details"
          peek={(id) => ({ title: <ApprovalPeekTitle id={id} />, content: <ApprovalPeek id={id} /> })}
        />
      )}
    </QueryView>
  );
}
