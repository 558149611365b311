"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { SidebarCount } from "@/components/ui/sidebar-count";

const pollMs = 60_000;

export function OpenAlertCount() {
  const t = useT();
  const { data } = useQuery(useTRPC().list_alerts.queryOptions({ limit: 1 }, { refetchInterval: pollMs }));
  return <SidebarCount count={data?.total} label={t("open|count")} />;
}
