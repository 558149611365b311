"use client";

import { UserX } from "lucide-react";
import { describeRule } from "@/components/access/verdict";
import { EmptyList } from "@/components/api/list-empty";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { useT } from "@/components/i18n/use-t";
import { logsHref } from "@/components/logs/log-params";
import { MemberName } from "@/components/members/member-labels";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { ExactTime } from "@/components/ui/time";

type Review = Outputs["review_service_access"];
type Row = Review["members"][number];

function Spans({ spans, period }: Pick<Row, "spans"> & Pick<Review, "period">) {
  const t = useT();
  if (spans.length === 0) return <span className="text-muted">{t("No access in this period")}</span>;
  return spans.map(({ start_time, end_time, tools, rule, group }, index) => {
    const [start, end] = [<ExactTime key="start" at={start_time} />, <ExactTime key="end" at={end_time} />];
    const [wasOpen, staysOpen] = [start_time === period.start_time, end_time === period.end_time];
    return (
      <span key={index} className="block py-0.5 whitespace-normal">
        {t("{tools, select, all {Every tool} other {Some tools}}: {rule}", {
          tools,
          rule: describeRule(t, rule, group),
        })}
        <span className="block text-xs text-muted">
          {wasOpen && staysOpen && t("The whole period")}
          {wasOpen && !staysOpen && t.rich("Until {end}", { end })}
          {!wasOpen && staysOpen && t.rich("From {start}", { start })}
          {!wasOpen && !staysOpen && t.rich("From {start} until {end}", { start, end })}
        </span>
      </span>
    );
  });
}

export function ServiceAccessTable({ review, onClear }: { review: Review; onClear?: () => void }) {
  const t = useT();
  const { may } = useViewer();
  const { service, members, period, could_count, did_count, warnings, total } = review;

  function callCount(member: string, count: number | null, outcome: "let_through" | "refused") {
    if (!count || !may("analytics:Logs")) return <span className="text-muted">{t.number(count ?? 0)}</span>;
    const href = logsHref({ service, member, outcome, from: period.start_time, to: period.end_time });
    return <TextLink href={href}>{t.number(count)}</TextLink>;
  }
  const access: Column<Row>[] = [
    {
      header: t("Member"),
      width: "@3xl:w-1/3",
      cell: (row) => (
        <span className="block py-2">
          <span className="flex items-center gap-2">
            <MemberName member={row} />
            {row.removed && <Badge>{t("Removed|member")}</Badge>}
          </span>
          {row.email !== row.name && <span className="block truncate text-xs text-muted">{row.email}</span>}
          <span className="block @3xl:hidden">
            <Spans spans={row.spans} period={period} />
          </span>
        </span>
      ),
    },
    { header: t("Could use"), show: "wide", cell: (row) => <Spans spans={row.spans} period={period} /> },
  ];
  const calls: Column<Row>[] = [
    {
      header: t("Calls"),
      width: "w-20",
      align: "right",
      cell: (row) => callCount(row.user_id, row.calls, "let_through"),
    },
    {
      header: t("Refused"),
      width: "w-20",
      align: "right",
      cell: (row) => callCount(row.user_id, row.refused_calls, "refused"),
    },
  ];
  const nobody = (
    <EmptyState icon={UserX} title={t("Nobody|found")}>
      {t("No member could use it in this period, and none tried.")}
    </EmptyState>
  );

  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <p role="status" className="text-muted">
        {t.rich("Between {start} and {end}, {count, plural, one {# member} other {# members}} could use it.", {
          start: <ExactTime at={period.start_time} />,
          end: <ExactTime at={period.end_time} />,
          count: could_count,
        })}{" "}
        {did_count === null
          ? t("Who did is left out, since it needs analytics on other members' calls.")
          : t("{count, number} did.", { count: did_count })}{" "}
        {t("A member's keys may narrow this further.")}
      </p>
      <DataTable
        label={t("Access to this service")}
        rows={members}
        rowId={(row) => row.user_id}
        columns={did_count === null ? access : [...access, ...calls]}
        empty={<EmptyList total={total}>{onClear ? <NoMatches onClear={onClear} /> : nobody}</EmptyList>}
        footer={<UrlPager total={total} />}
      />
    </>
  );
}
