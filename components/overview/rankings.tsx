import type { ComponentProps, ReactNode } from "react";
import { BarList, type BarColumn } from "@/components/charts/bar-list";
import { Card } from "@/components/charts/card";
import { Change } from "@/components/charts/change";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { categoryLabels, describeBlocker, faultLabels, labelOf } from "@/components/logs/labels";
import type { LogFilters } from "@/components/logs/log-params";
import { describeErrorCode } from "@/components/logs/outcome";
import type { LogLink } from "./log-links";
import type { Overview } from "./overview-params";

type Row = Overview["tools"][number];

interface RankingsProps {
  overview: Overview;
  link: LogLink;
}

const asCode = ({ key }: Row) => <code className="text-xs">{key}</code>;

export function Rankings({ showsMembers, ...shared }: RankingsProps & { showsMembers: boolean }) {
  const t = useT();
  const { tools, services, members, blocked, error_categories, faults } = shared.overview;
  return (
    <div className="@container">
      <div className="grid gap-4 @3xl:grid-cols-2">
        <Ranking
          {...shared}
          title={t("Top tools")}
          header={t("Tool")}
          rows={tools}
          name={asCode}
          filters={({ key }) => ({ tool: key })}
        />
        <Ranking
          {...shared}
          title={t("Top services")}
          header={t("Service")}
          rows={services}
          name={asCode}
          filters={({ key }) => ({ service: key })}
        />
        {showsMembers && (
          <Ranking
            {...shared}
            title={t("Top members")}
            header={t("Member")}
            rows={members}
            name={({ label }) => label}
            filters={({ key }) => ({ member: key })}
          />
        )}
        <Ranking
          {...shared}
          title={t("Refusals by rule")}
          header={t("Rule")}
          outcome="refused"
          rows={blocked}
          name={({ key, filters }) =>
            filters.refusal_code ? describeErrorCode(t, filters.refusal_code) : describeBlocker(t, key)
          }
          filters={({ filters }) => ({ rule: filters.blocked_by, code: filters.refusal_code })}
        />
        <Ranking
          {...shared}
          title={t("Failures by category")}
          header={t("Category")}
          outcome="failed"
          rows={error_categories}
          name={({ key }) => labelOf(t, categoryLabels, key)}
          filters={({ key }) => ({ category: key as LogFilters["category"] })}
        />
        <Ranking
          {...shared}
          title={t("Failures by fault")}
          header={t("Whose fault")}
          outcome="failed"
          rows={faults}
          name={({ key }) => labelOf(t, faultLabels, key)}
          filters={({ key }) => ({ fault: key as LogFilters["fault"] })}
        />
      </div>
    </div>
  );
}

const looks = {
  all: { header: msg("Calls"), tone: "calm", empty: msg("No calls in this period.") },
  refused: { header: msg("Refused"), tone: "warning", empty: msg("Nothing was refused.") },
  failed: { header: msg("Failed"), tone: "danger", empty: msg("Nothing failed.") },
} satisfies Record<string, { header: Message; empty: Message } & Pick<ComponentProps<typeof BarList>, "tone">>;

interface RankingProps extends RankingsProps {
  title: string;
  header: string;
  /** Which calls its rows count. */
  outcome?: keyof typeof looks;
  rows: Row[];
  name: (row: Row) => ReactNode;
  filters: (row: Row) => Partial<LogFilters>;
}

function Ranking({ overview, link, title, header, outcome = "all", rows, name, filters }: RankingProps) {
  const t = useT();
  const { header: valueHeader, tone, empty } = looks[outcome];
  const share = (part: "failed" | "refused"): BarColumn<Row> => ({
    header: t(looks[part].header),
    cell: (row) => t.number(row[part]),
    href: (row) => (row[part] > 0 ? link(overview.period, { ...filters(row), outcome: part }) : null),
    isOptional: part === "refused",
  });
  const change: BarColumn<Row> = {
    header: t("Change|difference"),
    cell: (row) => <Change value={row.count} previous={row.previous_count} riseIsBad={outcome !== "all"} />,
    href: (row) => (row.previous_count > 0 ? link(overview.previous_period, { ...filters(row), outcome }) : null),
    isOptional: outcome === "all",
  };
  return (
    <Card title={title}>
      <BarList
        tone={tone}
        empty={t(empty)}
        label={title}
        rows={rows}
        headers={[header, t(valueHeader)]}
        describe={(row) => ({
          id: row.key,
          name: name(row),
          value: row.count,
          href: link(overview.period, { ...filters(row), outcome }),
        })}
        columns={outcome === "all" ? [share("failed"), share("refused"), change] : [change]}
      />
    </Card>
  );
}
