"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTRPC } from "@/components/api/trpc";
import { logsHref, type LogFilters } from "@/components/logs/log-params";
import { useViewer } from "@/components/shell/viewer";
import { formatNumber } from "@/components/ui/format";
import { callCountInput, callCounts } from "./home-queries";

// Counting a day's calls costs more than listing the latest.
const countPollMs = 15_000;

export function CallCounts({ service }: { service?: string }) {
  return (
    <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
      {callCounts.map(({ label, filters }) => (
        <CallCount key={label} label={label} filters={{ ...filters, service }} />
      ))}
    </div>
  );
}

function CallCount({ label, filters }: { label: string; filters: Partial<LogFilters> }) {
  const trpc = useTRPC();
  const { me } = useViewer();
  const { data } = useQuery(
    trpc.search_tool_logs.queryOptions(callCountInput(me, filters), { refetchInterval: countPollMs }),
  );
  return (
    <Link href={logsHref(filters)} prefetch={false} className="rounded-lg border px-4 py-3 hover:bg-subtle">
      <span className="block text-muted">{label}</span>
      <span className="mt-1 block text-2xl font-semibold tracking-tight tabular-nums">
        {data ? formatNumber(data.total_count) : "–"}
      </span>
    </Link>
  );
}
