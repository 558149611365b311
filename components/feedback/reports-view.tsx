"use client";

import { useQuery } from "@tanstack/react-query";
import { Flag, X } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { formatCount } from "@/components/ui/format";
import { Page, Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Segmented } from "@/components/ui/segmented";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { VisibleText } from "@/components/ui/visible-text";
import { reportParams, reportsInput } from "./report-params";
import { ReportPeek, ReportTitle } from "./report-peek";
import { faults, labelOfReason, ReportStatus, type Report } from "./report-words";

const statuses = [
  { value: "open", label: "Open" },
  { value: "resolved", label: "Resolved" },
  { value: "dismissed", label: "Dismissed" },
  { value: "all", label: "All" },
] as const;

const whoFiles = "Members report a tool on its page, and agents with report_tool. Toolgate adds its own faults.";
const whenNone = {
  open: { title: "No open reports", text: whoFiles },
  resolved: { title: "No resolved reports", text: "A resolved report opens again if its fault comes back." },
  dismissed: { title: "No dismissed reports", text: "A dismissed report opens again if someone new files it." },
  all: { title: "No reports", text: whoFiles },
};

const columns = (t: Translate): Column<Report>[] => [
  { header: t("Tool"), cell: ({ tool_name }) => <code>{tool_name}</code> },
  { header: t("Reason"), width: "w-36", cell: ({ reason }) => labelOfReason(reason) },
  {
    header: t("Latest"),
    show: "wide",
    muted: true,
    cell: ({ reason, latest_description }) => <VisibleText text={latest_description ?? faults[reason]?.advice ?? ""} />,
  },
  { header: t("Status"), width: "w-28", show: "medium", cell: (report) => <ReportStatus report={report} /> },
  {
    header: t("From"),
    width: "w-28",
    show: "wide",
    muted: true,
    cell: ({ source, member_count }) => (source === "gateway" ? "Toolgate" : formatCount(member_count, "member")),
  },
  { header: t("Times"), width: "w-16", show: "medium", align: "right", cell: ({ count }) => t.number(count) },
  {
    header: t("When"),
    width: "w-32",
    show: "wide",
    muted: true,
    cell: ({ last_reported_at }) => <RelativeTime at={last_reported_at} />,
  },
];

export function ReportsView() {
  const t = useT();
  const [params, setParams] = useQueryStates(reportParams);
  const { status, tool } = params;
  const list = useQuery(useTRPC().list_reports.queryOptions(reportsInput(params)));
  const clear = () => void setParams({ tool: null, page: null });
  return (
    <Page
      title={t("Reports")}
      description={t("What members, agents and Toolgate itself found wrong, by tool and reason.")}
    >
      <UnreadableParams params={reportParams} />
      <Toolbar>
        <Segmented
          label={t("Status")}
          value={status}
          options={statuses}
          onChange={(next) => void setParams({ status: next, page: null })}
        />
        {tool && (
          <Button icon={X} aria-label={t("Clear the filter {tool}", { tool })} className="max-w-full" onClick={clear}>
            <code className="truncate">{tool}</code>
          </Button>
        )}
      </Toolbar>
      <QueryView query={list} errorAction={tool ? <Button onClick={clear}>{t("Clear filters")}</Button> : undefined}>
        {({ reports, total }) => (
          <PeekTable
            label={t("Reports")}
            rows={reports}
            rowId={({ report_id }) => report_id}
            columns={columns(t)}
            empty={
              tool || total > 0 ? (
                <NoMatches onClear={clear} />
              ) : (
                <EmptyState icon={Flag} title={whenNone[status].title}>
                  {whenNone[status].text}
                </EmptyState>
              )
            }
            footer={<UrlPager total={total} />}
            peekLabel={t("Report details")}
            peek={(id, row) => ({ title: <ReportTitle id={id} row={row} />, content: <ReportPeek id={id} /> })}
          />
        )}
      </QueryView>
    </Page>
  );
}
