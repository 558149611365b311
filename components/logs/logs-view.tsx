"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight, ChevronsLeft, Pause, Play } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { failureOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { LogRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { NoMatches } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { TableFooter } from "@/components/ui/pager";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { ExportMenu } from "./export-menu";
import { LogFilterBar } from "./log-filter-bar";
import { hasExactPeriod, livePollMs, logFilterParams, logParams, logSearchInput, logsHref } from "./log-params";
import { LogTable } from "./log-table";
import { NoCalls } from "./no-calls";
import { SelectionBar } from "./selection-bar";
import { useHeld } from "./use-held";

// A rolling period is a view, not a filter.
const { days: _days, ...narrowingParams } = logFilterParams;
const noFilters = Object.fromEntries([...Object.keys(narrowingParams), "cursor"].map((name) => [name, null]));

const isAmong = (rows: readonly LogRow[], { log_id }: LogRow) => rows.some((row) => row.log_id === log_id);

export function LogsView() {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const [params, setParams] = useQueryStates(logParams);
  const isFirstPage = params.cursor === null;
  const canBeLive = isFirstPage && !hasExactPeriod(params);
  const isLive = params.live && canBeLive;
  const isPeeking = params.peek !== null;
  // Kept across pages and filters, so that calls can be gathered from several.
  const [selected, setSelected] = useState<LogRow[]>([]);
  const isHeld = isPeeking || selected.length > 0;
  const input = logSearchInput(me, params);
  const list = useQuery(
    trpc.search_tool_logs.queryOptions(input, {
      placeholderData: keepPreviousData,
      // A server that is down may come back, but a bad filter stays bad.
      refetchInterval: ({ state }) => isLive && !isHeld && (!state.error || state.data !== undefined) && livePollMs,
      refetchOnWindowFocus: isLive && !isHeld,
    }),
  );
  // Rows stay put under an open panel or a selection, also when a change made there refreshes them.
  const page = useHeld(list.data, isHeld && !list.isPlaceholderData ? JSON.stringify(input) : undefined);

  const isFiltered =
    logsHref({ ...params, days: undefined, scope: params.scope === "self" ? "self" : null }) !== logsHref({});
  const clearFilters = () => void setParams(noFilters);
  const newestButton = (
    <Button icon={ChevronsLeft} onClick={() => void setParams({ cursor: null })}>
      {t("Newest calls")}
    </Button>
  );
  const liveButton = (
    <Button icon={isLive ? Pause : Play} onClick={() => void setParams({ live: !isLive })}>
      {isLive ? t("Pause") : t("Resume")}
    </Button>
  );
  const isBadFilter = list.error && failureOf(list.error).code.startsWith("INVALID");

  return (
    <Page
      title={t("Logs")}
      description={
        input.scope === "self"
          ? t("Your calls and refusals, newest first.")
          : t("Every call and refusal, newest first.")
      }
      badges={
        canBeLive && (
          <LiveBadge
            isLive={isLive}
            held={isPeeking ? t("Held while a call is open") : isHeld ? t("Held while calls are selected") : undefined}
            isFailing={list.isError}
          />
        )
      }
      actions={
        <>
          {isFirstPage ? canBeLive && liveButton : newestButton}
          <ExportMenu filters={params} disabledReason={page?.total_count ? undefined : t("No calls to export.")} />
        </>
      }
    >
      <LogFilterBar
        isLoading={list.isPending}
        filters={params}
        page={page}
        onChange={(change) => void setParams({ ...change, cursor: null })}
        onClear={isFiltered ? clearFilters : undefined}
      />
      <UnreadableParams params={logParams} />
      {page?.warnings.map((warning) => (
        <Notice key={warning} tone="info">
          {warning}
        </Notice>
      ))}
      <QueryView
        query={{ data: page, error: list.error, refetch: list.refetch, isPlaceholderData: list.isPlaceholderData }}
        errorAction={
          !isFirstPage ? (
            newestButton
          ) : isBadFilter ? (
            <Button onClick={clearFilters}>{t("Clear filters")}</Button>
          ) : undefined
        }
      >
        {({ logs, total_count, next_cursor }) => (
          <LogTable
            logs={logs}
            selection={{
              has: (row) => isAmong(selected, row),
              onChange: (rows, isOn) =>
                setSelected([...selected.filter((row) => !isAmong(rows, row)), ...(isOn ? rows : [])]),
            }}
            empty={isFiltered ? <NoMatches onClear={clearFilters} /> : <NoCalls days={params.days} />}
            footer={
              <TableFooter summary={t("{count, plural, one {# call} other {# calls}}", { count: total_count })}>
                {next_cursor && (
                  <Button
                    variant="ghost"
                    pending={list.isPlaceholderData}
                    onClick={() => void setParams({ cursor: next_cursor }, { scroll: true })}
                  >
                    {t("Older calls")} <ChevronRight className="size-3.5" />
                  </Button>
                )}
              </TableFooter>
            }
          />
        )}
      </QueryView>
      {selected.length > 0 && <SelectionBar logs={selected} onClear={() => setSelected([])} />}
    </Page>
  );
}

function LiveBadge({ isLive, held, isFailing }: { isLive: boolean; held?: string; isFailing: boolean }) {
  const t = useT();
  if (!isLive) return <Badge dot>{t("Paused")}</Badge>;
  if (held) return <Badge dot>{held}</Badge>;
  return (
    <Badge dot tone={isFailing ? "warning" : "success"}>
      {isFailing ? t("Interrupted") : t("Live")}
    </Badge>
  );
}
