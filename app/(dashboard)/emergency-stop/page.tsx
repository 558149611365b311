import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { EmergencyStopView } from "@/components/pauses/emergency-stop-view";
import { pausesInput, stopParams, targetListInput } from "@/components/pauses/pause-params";

export const generateMetadata = titled(msg("Emergency stop"));

export default async function EmergencyStopPage({ searchParams }: PageProps<"/emergency-stop">) {
  await requireMe();
  const params = await createLoader(stopParams)(searchParams);
  await Promise.all([
    preload(trpc.list_pauses.queryOptions(pausesInput)),
    preload(trpc.list_pause_targets.queryOptions(targetListInput(params))),
  ]);
  return (
    <WithQueries>
      <EmergencyStopView />
    </WithQueries>
  );
}
