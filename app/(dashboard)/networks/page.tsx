import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { NetworksView } from "@/components/networks/networks-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const metadata = { title: "Private networks" };

export default async function NetworksPage() {
  const me = await requireMe();
  if (!me.actions.includes("services:Read")) return <PageNotAllowed />;
  await preload(trpc.list_network_agents.queryOptions({}));
  return (
    <WithQueries>
      <NetworksView />
    </WithQueries>
  );
}
