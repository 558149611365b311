import type { Me } from "@/components/api/types";
import { callCountsInput, recentCallsInput, visibleActivity } from "@/components/home/home-queries";
import { preload, trpc } from "./api";

/** The last day's counts and the latest calls, as Home and a service's page show them. */
export async function preloadActivity(me: Me, service?: string): Promise<void> {
  const { counts, calls } = visibleActivity(me);
  await Promise.all([
    counts && preload(trpc.get_overview.queryOptions(callCountsInput(me, service))),
    calls && preload(trpc.search_tool_logs.queryOptions(recentCallsInput(me, service))),
  ]);
}
