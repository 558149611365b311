"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Coins } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { BarList } from "@/components/charts/bar-list";
import { Card } from "@/components/charts/card";
import { Chart } from "@/components/charts/chart";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { logsHref } from "@/components/logs/log-params";
import { spanLabelsIn } from "@/components/overview/span-labels";
import { Chip } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { formatMicros } from "@/server/core/wallet/money";
import { SpenderFilter } from "./spender-filter";
import {
  periodsInDays,
  seesAllSpending,
  spendingHref,
  spendingParams,
  spendInput,
  type SpendingParams,
} from "./spending-params";

type Spending = Outputs["get_spending"];
type Amounts = Spending["total"];
type Span = Amounts & { start_time: string; end_time: string };

const periodOptions = (t: Translate) =>
  periodsInDays.map((value) => ({ value, label: t("Last {days} days", { days: value }) }));
const sumOf = ({ credits_micros, usdc_micros }: Amounts) => credits_micros + usdc_micros;

const spanOf = (first: string, last: string) => ({
  start_time: new Date(first).toISOString(),
  end_time: new Date(Date.parse(last) + 86_400_000).toISOString(),
});

export function SpendTab() {
  const t = useT();
  const { me, may } = useViewer();
  const [params, setParams] = useQueryStates(spendingParams);
  const query = useQuery(
    useTRPC().get_spending.queryOptions(spendInput(me, params), { placeholderData: keepPreviousData }),
  );
  const toPrices = <ButtonLink href={spendingHref({ tab: "prices" })}>{t("Go to prices")}</ButtonLink>;
  return (
    <>
      <Toolbar>
        <FilterSelect
          label={t("Period")}
          value={params.days}
          options={periodOptions(t)}
          onChange={(days) => void setParams({ days })}
        />
        <SpenderFilter />
        {params.tool && <Chip name={params.tool} onRemove={() => void setParams({ tool: null })} />}
      </Toolbar>
      <QueryView query={query}>
        {(spending) =>
          spending.total.charges > 0 ? (
            <SpendCharts spending={spending} params={params} />
          ) : (
            <div className="rounded-lg border">
              <EmptyState
                icon={Coins}
                title={t("Nothing was spent in this period")}
                action={may("spending:Manage") && toPrices}
              >
                {t("A call costs money only if its tool has a price, or its service is paid by x402.")}
              </EmptyState>
            </div>
          )
        }
      </QueryView>
    </>
  );
}

function SpendCharts({ spending, params }: { spending: Spending; params: SpendingParams }) {
  const t = useT();
  const { me } = useViewer();
  const { days, member, tool } = params;
  const dayLabels = spanLabelsIn(t, "UTC", "day");
  const href = ({ start_time, end_time }: Span) =>
    logsHref({ from: start_time, to: end_time, kind: "tools", member, tool });
  const ranking = {
    format: formatMicros,
    empty: t("Nothing was spent."),
    columns: [{ header: t("Charges"), href: () => null, cell: ({ charges }: Amounts) => t.number(charges) }],
  };
  return (
    <>
      <Chart<Span>
        id="spend"
        label={t("Spend by day (UTC)")}
        points={spending.days.map((one) => ({ ...one, ...spanOf(one.day, one.day) }))}
        whole={{ ...spending.total, ...spanOf(spending.from, spending.to) }}
        describe={(span) => dayLabels.bucket(span)}
        format={formatMicros}
        total={{ label: t("Total"), value: sumOf, href }}
        series={[
          { label: t("Credits"), value: (span) => span.credits_micros, href, fill: "calm" },
          { label: "USDC", value: (span) => span.usdc_micros, href, fill: "neutral" },
        ]}
      />
      <div className="grid gap-3 lg:auto-cols-fr lg:grid-flow-col">
        {seesAllSpending(me) && (
          <Card title={t("By member")} action={<Shown count={spending.members.length} of={spending.member_count} />}>
            <BarList
              {...ranking}
              label={t("Spend by member")}
              headers={[t("Member"), t("Spent|money")]}
              rows={spending.members}
              describe={(row) => ({
                ...{ id: row.user_id, name: row.name, value: sumOf(row) },
                href: spendingHref({ days, tool, member: row.user_id }),
              })}
            />
          </Card>
        )}
        <Card title={t("By tool")} action={<Shown count={spending.tools.length} of={spending.tool_count} />}>
          <BarList
            {...ranking}
            label={t("Spend by tool")}
            headers={[t("Tool"), t("Spent|money")]}
            rows={spending.tools}
            describe={(row) => ({
              ...{ id: row.tool_name, name: <code className="text-xs">{row.tool_name}</code>, value: sumOf(row) },
              href: spendingHref({ days, member, tool: row.tool_name }),
            })}
          />
        </Card>
      </div>
    </>
  );
}

function Shown({ count, of }: { count: number; of: number }) {
  const t = useT();
  return (
    count < of && (
      <span className="text-xs text-muted">{t("The top {count} of {of}", { count, of: t.number(of) })}</span>
    )
  );
}
