import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { preloadActivity } from "@/app/_server/preload-activity";
import { requireMe } from "@/app/_server/viewer";
import { visibleActivity } from "@/components/home/home-queries";
import { HomeView } from "@/components/home/home-view";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Home"));

export default async function HomePage() {
  const me = await requireMe();
  const maySetUp = me.actions.includes("services:Manage");
  const needsSetup = maySetUp && !(await load(trpc.get_setup_progress.queryOptions({}))).has_call;
  await Promise.all([
    preloadActivity(me),
    !maySetUp && preload(trpc.get_latest_call.queryOptions({})),
    !visibleActivity(me).counts && preload(trpc.get_plan_usage.queryOptions({})),
  ]);
  return (
    <WithQueries>
      <HomeView needsSetup={needsSetup} />
    </WithQueries>
  );
}
