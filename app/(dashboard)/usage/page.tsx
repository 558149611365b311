import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { UsageView } from "@/components/plans/usage-view";

export const metadata = { title: "Usage and plan" };

export default async function UsagePage() {
  await requireMe();
  await Promise.all([preload(trpc.get_plan_usage.queryOptions({})), preload(trpc.list_plans.queryOptions({}))]);
  return (
    <WithQueries>
      <UsageView />
    </WithQueries>
  );
}
