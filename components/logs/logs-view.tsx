"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight, ChevronsLeft, Pause, Play } from "lucide-react";
import { useQueryStates } from "nuqs";
import { failureOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { NoMatches } from "@/components/ui/empty-state";
import { formatCount } from "@/components/ui/format";
import { Page } from "@/components/ui/page";
import { TableFooter } from "@/components/ui/pager";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { LogFilterBar } from "./log-filter-bar";
import { livePollMs, logParams, logScope, logSearchInput } from "./log-params";
import { LogTable } from "./log-table";
import { NoCalls } from "./no-calls";

const noFilters = { outcome: null, kind: null, member: null, service: null, tool: null, cursor: null };

export function LogsView() {
  const trpc = useTRPC();
  const { me } = useViewer();
  const [params, setParams] = useQueryStates(logParams);
  const isFirstPage = params.cursor === null;
  const isLive = params.live && isFirstPage;
  const list = useQuery(
    trpc.search_tool_logs.queryOptions(logSearchInput(me, params), {
      placeholderData: keepPreviousData,
      // A server that is down may come back, but a bad filter stays bad.
      refetchInterval: ({ state }) => isLive && (!state.error || state.data !== undefined) && livePollMs,
      refetchOnWindowFocus: isLive,
    }),
  );

  const isFiltered =
    params.outcome !== "all" || params.kind !== "all" || Boolean(params.member || params.service || params.tool);
  const clearFilters = () => void setParams(noFilters);
  const newestButton = (
    <Button icon={ChevronsLeft} onClick={() => void setParams({ cursor: null })}>
      Newest calls
    </Button>
  );
  const liveButton = (
    <Button icon={isLive ? Pause : Play} onClick={() => void setParams({ live: !isLive })}>
      {isLive ? "Pause" : "Resume"}
    </Button>
  );
  const isBadFilter = list.error && failureOf(list.error).code.startsWith("INVALID");

  return (
    <Page
      title="Logs"
      description={
        logScope(me) === "self" ? "Your calls and refusals, newest first." : "Every call and refusal, newest first."
      }
      badges={<LiveBadge isLive={isLive} isFailing={list.isError} />}
      actions={isFirstPage ? liveButton : newestButton}
    >
      <LogFilterBar
        filters={params}
        onChange={(change) => void setParams({ ...change, cursor: null })}
        onClear={isFiltered ? clearFilters : undefined}
      />
      <UnreadableParams params={logParams} />
      <QueryView
        query={list}
        errorAction={
          !isFirstPage ? newestButton : isBadFilter ? <Button onClick={clearFilters}>Clear filters</Button> : undefined
        }
      >
        {({ logs, total_count, next_cursor }) => (
          <LogTable
            logs={logs}
            empty={isFiltered ? <NoMatches onClear={clearFilters} /> : <NoCalls days={params.days} />}
            footer={
              <TableFooter summary={formatCount(total_count, "call")}>
                {next_cursor && (
                  <Button
                    variant="ghost"
                    pending={list.isPlaceholderData}
                    onClick={() => void setParams({ cursor: next_cursor }, { scroll: true })}
                  >
                    Older calls <ChevronRight className="size-3.5" />
                  </Button>
                )}
              </TableFooter>
            }
          />
        )}
      </QueryView>
    </Page>
  );
}

function LiveBadge({ isLive, isFailing }: { isLive: boolean; isFailing: boolean }) {
  if (!isLive) return <Badge dot>Paused</Badge>;
  return (
    <Badge dot tone={isFailing ? "warning" : "success"}>
      {isFailing ? "Interrupted" : "Live"}
    </Badge>
  );
}
