"use client";

import { useQuery } from "@tanstack/react-query";
import { Flag, X } from "lucide-react";
import { useQueryStates } from "nuqs";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page, Toolbar } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Segmented } from "@/components/ui/segmented";
import { RelativeTime } from "@/components/ui/time";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { VisibleText } from "@/components/ui/visible-text";
import { reportParams, reportsInput } from "./report-params";
import { ReportPeek, ReportTitle } from "./report-peek";
import { adviceOn, labelOfReason, ReportStatus, type Report } from "./report-words";

const statuses = (t: Translate) =>
  [
    { value: "open", label: t("Open|unresolved") },
    { value: "resolved", label: t("Resolved") },
    { value: "dismissed", label: t("Dismissed|set aside") },
    { value: "all", label: t("All") },
  ] as const;

const whoFiles = msg("Members report a tool on its page, and agents with report_tool. Toolgate adds its own faults.");
const whenNone = {
  open: { title: msg("No open reports"), text: whoFiles },
  resolved: { title: msg("No resolved reports"), text: msg("A resolved report opens again if its fault comes back.") },
  dismissed: {
    title: msg("No dismissed reports"),
    text: msg("A dismissed report opens again if someone new files it."),
  },
  all: { title: msg("No reports"), text: whoFiles },
};

const columns = (t: Translate): Column<Report>[] => [
  { header: t("Tool"), cell: ({ tool_name }) => <code className="text-xs">{tool_name}</code> },
  { header: t("Reason"), width: "w-36", cell: ({ reason }) => labelOfReason(t, reason) },
  {
    header: t("Latest|description"),
    show: "wide",
    muted: true,
    cell: ({ reason, latest_description }) => <VisibleText text={latest_description ?? adviceOn(t, reason)} />,
  },
  { header: t("Status"), width: "w-28", show: "medium", cell: (report) => <ReportStatus report={report} /> },
  {
    header: t("From|reporter"),
    width: "w-32",
    show: "wide",
    muted: true,
    cell: ({ source, member_count }) =>
      source === "gateway"
        ? "Toolgate"
        : t("{count, plural, one {# member} other {# members}}", { count: member_count }),
  },
  { header: t("Times"), width: "w-16", show: "medium", align: "right", cell: ({ count }) => t.number(count) },
  {
    header: t("When"),
    width: "w-24",
    show: "wide",
    align: "right",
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
          options={statuses(t)}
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
              <EmptyList total={total}>
                {tool ? (
                  <NoMatches onClear={clear} />
                ) : (
                  <EmptyState icon={Flag} title={t(whenNone[status].title)}>
                    {t(whenNone[status].text)}
                  </EmptyState>
                )}
              </EmptyList>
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
