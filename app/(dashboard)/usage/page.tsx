import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { UsageView } from "@/components/plans/usage-view";

export const generateMetadata = titled(msg("Usage and plan"));

export default async function UsagePage() {
  await requireMe();
  await Promise.all([preload(trpc.get_plan_usage.queryOptions({})), preload(trpc.list_plans.queryOptions({}))]);
  return (
    <WithQueries>
      <UsageView />
    </WithQueries>
  );
}
