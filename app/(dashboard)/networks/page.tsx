import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { NetworksView } from "@/components/networks/networks-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Private networks"));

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
