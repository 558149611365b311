import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { callCountInput, callCounts, recentCallsInput } from "@/components/home/home-queries";
import { HomeView } from "@/components/home/home-view";

export const metadata = { title: "Home" };

export default async function HomePage() {
  const me = await requireMe();
  const maySetUp = me.actions.includes("services:Manage");
  const needsSetup = maySetUp && !(await load(trpc.get_setup_progress.queryOptions({}))).has_call;
  const counts = needsSetup ? [] : callCounts.map(({ filters }) => callCountInput(me, filters));
  await Promise.all(
    [recentCallsInput(me), ...counts].map((input) => preload(trpc.search_tool_logs.queryOptions(input))),
  );
  return (
    <WithQueries>
      <HomeView needsSetup={needsSetup} />
    </WithQueries>
  );
}
