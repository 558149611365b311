"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { SidebarCount } from "@/components/ui/sidebar-count";

const pollMs = 30_000;

/** How many calls wait for the viewer, for the sidebar. Nothing while there are none. */
export function WaitingCount() {
  const { data } = useQuery(useTRPC().list_approvals.queryOptions({ limit: 1 }, { refetchInterval: pollMs }));
  return <SidebarCount count={data?.total} label="waiting" />;
}
