"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { SidebarCount } from "@/components/ui/sidebar-count";

const pollMs = 30_000;

/** How many calls wait for the viewer, for the sidebar. Nothing while there are none. */
export function WaitingCount() {
  const t = useT();
  const trpc = useTRPC();
  const polled = { refetchInterval: pollMs };
  const approvals = useQuery(trpc.list_approvals.queryOptions({ limit: 1 }, polled)).data;
  const runs = useQuery(trpc.list_workflow_executions.queryOptions({ view: "to_confirm", limit: 1 }, polled)).data;
  return <SidebarCount count={(approvals?.total ?? 0) + (runs?.total ?? 0)} label={t("waiting|count")} />;
}
