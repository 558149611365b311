"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { SidebarCount } from "@/components/ui/sidebar-count";

const pollMs = 60_000;

export function OpenReportCount() {
  const { data } = useQuery(useTRPC().list_reports.queryOptions({ limit: 1 }, { refetchInterval: pollMs }));
  return <SidebarCount count={data?.total} label="open" />;
}
