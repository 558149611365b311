"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { Figures } from "@/components/charts/figure";
import { useT } from "@/components/i18n/use-t";
import { NoCalls } from "@/components/logs/no-calls";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { NoMatches } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { logLinkUnder } from "./log-links";
import { OverviewFilterBar } from "./overview-filter-bar";
import { overviewInput, overviewParams, overviewPollMs } from "./overview-params";
import { useOwnZone } from "./own-zone";
import { QuotaFigure } from "./quota-figure";
import { Rankings } from "./rankings";
import { spanLabelsIn } from "./span-labels";
import { TimeCharts } from "./time-charts";
import { TotalFigure } from "./total-figure";

const figures = ["count", "failed", "refused", "p50_ms", "p95_ms"] as const;

export function OverviewView({ assumedZone }: { assumedZone: string }) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const [filters, setFilters] = useQueryStates(overviewParams);
  const ownZone = useOwnZone(assumedZone);
  const input = overviewInput(me, filters, ownZone);
  const query = useQuery(
    trpc.get_overview.queryOptions(input, {
      placeholderData: keepPreviousData,
      // A longer period costs more and changes less. A bad filter stays bad.
      refetchInterval: ({ state }) => filters.days === 1 && state.data !== undefined && overviewPollMs,
    }),
  );

  const link = logLinkUnder(filters);
  const isFiltered = Boolean(filters.service || filters.member || filters.scope);
  const clearFilters = () => void setFilters({ service: null, member: null, scope: null });
  const { scope } = input;
  const period = query.data && spanLabelsIn(t, query.data.timezone, "day").period(query.data.period);
  const description = period
    ? t("{scope, select, self {Your calls} other {Calls}} to services' tools, {period}, beside the period before.", {
        scope,
        period,
      })
    : t("{scope, select, self {Your calls} other {Calls}} to services' tools, beside the period before.", { scope });

  return (
    <Page title={t("Overview")} description={description}>
      <OverviewFilterBar filters={filters} ownZone={ownZone} onChange={(change) => void setFilters(change)} />
      <UnreadableParams params={overviewParams} />
      <QueryView
        query={query}
        errorAction={isFiltered ? <Button onClick={clearFilters}>{t("Clear filters")}</Button> : undefined}
      >
        {(overview) => (
          // The last answer stays while the next one loads, but its marks would lead to the wrong calls.
          <div inert={query.isPlaceholderData} className="flex flex-col gap-4 transition-opacity inert:opacity-60">
            {overview.warnings.map((warning) => (
              <Notice key={warning} tone="info">
                {t("{warning} These figures and their changes leave them out.", { warning })}
              </Notice>
            ))}
            <Figures className="grid-cols-2 @lg:grid-cols-3 @4xl:grid-cols-6">
              {figures.map((name) => (
                <TotalFigure key={name} name={name} overview={overview} link={link} />
              ))}
              <QuotaFigure />
            </Figures>
            {overview.totals.count > 0 ? (
              <>
                <TimeCharts overview={overview} link={link} />
                <Rankings overview={overview} link={link} showsMembers={scope === "organization"} />
              </>
            ) : (
              <div className="rounded-lg border">
                {isFiltered ? <NoMatches onClear={clearFilters} /> : <NoCalls days={filters.days} />}
              </div>
            )}
          </div>
        )}
      </QueryView>
    </Page>
  );
}
