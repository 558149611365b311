"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTRPC } from "@/components/api/trpc";
import { logScope, logsHref, type LogFilters } from "@/components/logs/log-params";
import { NoCalls } from "@/components/logs/no-calls";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { formatNumber } from "@/components/ui/format";
import { Page, Section } from "@/components/ui/page";
import { callCountInput, callCounts, recentDays } from "./home-queries";
import { RecentCalls } from "./recent-calls";

// Counting a day's calls costs more than listing the latest.
const countPollMs = 15_000;

export function Overview() {
  const { me, publicUrl } = useViewer();
  const endpoint = (
    <p className="flex h-8 items-center gap-2 rounded-md border pr-0.5 pl-2.5">
      <span className="text-xs font-medium text-muted">MCP</span>
      <CopyableId id={`${publicUrl}/mcp`} label="MCP address" />
    </p>
  );
  return (
    <Page
      title="Home"
      description={`${logScope(me) === "self" ? "Your calls" : "Calls"} in ${me.organization.name}.`}
      actions={endpoint}
    >
      <Section title="Last 24 hours">
        <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
          {callCounts.map((count) => (
            <CallCount key={count.label} {...count} />
          ))}
        </div>
      </Section>
      <Section
        title="Recent calls"
        action={
          <ButtonLink href="/logs" prefetch={false} variant="ghost">
            View all
          </ButtonLink>
        }
      >
        <RecentCalls empty={<NoCalls days={recentDays} />} />
      </Section>
    </Page>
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
