import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { appListInput, appListParams } from "@/components/apps/app-params";
import { AppsView } from "@/components/apps/apps-view";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Connected apps"));

export default async function AppsPage({ searchParams }: PageProps<"/apps">) {
  await requireMe();
  const params = await createLoader(appListParams)(searchParams);
  await preload(trpc.list_apps.queryOptions(appListInput(params)));
  return (
    <WithQueries>
      <AppsView />
    </WithQueries>
  );
}
