import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { ConnectView } from "@/components/connect/connect-view";

export const metadata = { title: "Connect a client" };

export default async function ConnectPage() {
  await requireMe();
  await preload(trpc.get_latest_call.queryOptions({}));
  return (
    <WithQueries>
      <ConnectView />
    </WithQueries>
  );
}
