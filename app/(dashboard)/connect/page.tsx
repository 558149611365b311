import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { ConnectView } from "@/components/connect/connect-view";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Connect a client"));

export default async function ConnectPage() {
  await requireMe();
  await preload(trpc.get_latest_call.queryOptions({}));
  return (
    <WithQueries>
      <ConnectView />
    </WithQueries>
  );
}
