"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { livePollMs } from "@/components/logs/log-params";
import { LogTable } from "@/components/logs/log-table";
import { useViewer } from "@/components/shell/viewer";
import { recentCallsInput } from "./home-queries";

export function RecentCalls({ service, empty }: { service?: string; empty: ReactNode }) {
  const trpc = useTRPC();
  const { me } = useViewer();
  const list = useQuery(
    trpc.search_tool_logs.queryOptions(recentCallsInput(me, service), { refetchInterval: livePollMs }),
  );
  return <QueryView query={list}>{({ logs }) => <LogTable logs={logs} empty={empty} />}</QueryView>;
}
