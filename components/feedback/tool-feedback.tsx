"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { toolHref } from "@/components/tools/tool-params";
import { Section } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { ReportButton } from "./report-button";
import { reportsHref } from "./report-params";
import { labelOfReason, MemberText, ReportStatus } from "./report-words";
import { MembersRatings, OwnRating, RatingSummary } from "./tool-ratings";

/** An admin also sees it for a tool that they can't use, which `get_tool_ratings` would not find. */
export function ToolFeedback({ name, mayUse }: { name: string; mayUse: boolean }) {
  const t = useT();
  const manages = useViewer().may("reports:Manage");
  const shared = useQuery(useTRPC().get_tool_ratings.queryOptions({ tool_name: name }, { enabled: !manages }));
  return (
    <div className="grid items-start gap-x-8 gap-y-4 *:flex *:min-w-0 *:flex-col *:gap-4 lg:grid-cols-2">
      <div>
        <Section title={t("Ratings")}>
          {manages ? (
            <MembersRatings name={name} />
          ) : (
            <QueryView query={shared}>{(summary) => <RatingSummary {...summary} />}</QueryView>
          )}
        </Section>
        {mayUse && <Recommendations name={name} />}
      </div>
      <div>
        {mayUse && <OwnRating name={name} />}
        <Section title={t("Reports")} action={mayUse && <ReportButton name={name} />}>
          {manages ? (
            <AllReports name={name} />
          ) : (
            <QueryView query={shared}>{({ open_reports }) => <OpenReports reports={open_reports} />}</QueryView>
          )}
        </Section>
      </div>
    </div>
  );
}

function Rows({ label, none, children }: { label: string; none: string; children: ReactNode[] }) {
  if (children.length === 0) return <p className="text-muted">{none}</p>;
  return (
    <ul
      aria-label={label}
      className="divide-y rounded-lg border *:flex *:flex-wrap *:items-center *:gap-x-3 *:px-3 *:py-2 *:wrap-anywhere"
    >
      {children}
    </ul>
  );
}

type OpenReport = Outputs["get_tool_ratings"]["open_reports"][number];

function HowOften({ count, last_reported_at }: OpenReport) {
  const t = useT();
  return (
    <span className="ml-auto text-muted">
      {t("{count, plural, one {# time} other {# times}}", { count })} · <RelativeTime at={last_reported_at} />
    </span>
  );
}

function OpenReports({ reports }: { reports: OpenReport[] }) {
  const t = useT();
  return (
    <Rows label={t("Reports")} none={t("No report on it is open.")}>
      {reports.map((report) => (
        <li key={report.reason}>
          {labelOfReason(t, report.reason)}
          <HowOften {...report} />
        </li>
      ))}
    </Rows>
  );
}

function AllReports({ name }: { name: string }) {
  const t = useT();
  const list = useQuery(useTRPC().list_reports.queryOptions({ tool_name: name, status: "all" }));
  return (
    <QueryView query={list}>
      {({ reports }) => (
        <Rows label={t("Reports")} none={t("Nobody has reported it.")}>
          {reports.map((report) => (
            <li key={report.report_id}>
              <TextLink href={reportsHref({ tool: name, status: "all", peek: report.report_id })}>
                {labelOfReason(t, report.reason)}
              </TextLink>
              <ReportStatus report={report} />
              <HowOften {...report} />
              <div className="line-clamp-3 basis-full empty:hidden">
                <MemberText text={report.latest_description} />
              </div>
            </li>
          ))}
        </Rows>
      )}
    </QueryView>
  );
}

function Recommendations({ name }: { name: string }) {
  const t = useT();
  const list = useQuery(useTRPC().get_recommendations.queryOptions({ tool_name: name, limit: 5 }));
  return (
    <Section title={t("Recommended with it")}>
      <QueryView query={list}>
        {({ recommendations, warning }) => (
          <>
            {warning && <p className="text-muted">{warning}</p>}
            <Rows label={t("Recommendations")} none={t("There are too few calls to tell.")}>
              {recommendations.map((tool) => (
                <li key={tool.name}>
                  <TextLink href={toolHref(tool.name)}>
                    <code>{tool.name}</code>
                  </TextLink>
                  <span className="ml-auto text-muted">{tool.reason}</span>
                </li>
              ))}
            </Rows>
          </>
        )}
      </QueryView>
    </Section>
  );
}
