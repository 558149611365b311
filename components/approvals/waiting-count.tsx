"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { Badge } from "@/components/ui/badge";
import { formatNumber } from "@/components/ui/format";

const pollMs = 30_000;

/** How many calls wait for the viewer, for the sidebar. Nothing while there are none. */
export function WaitingCount() {
  const { data } = useQuery(useTRPC().list_approvals.queryOptions({ limit: 1 }, { refetchInterval: pollMs }));
  if (!data?.total) return null;
  return (
    <span className="ml-auto flex">
      <Badge tone="warning">
        {formatNumber(data.total)}
        <span className="sr-only"> waiting</span>
      </Badge>
    </span>
  );
}
