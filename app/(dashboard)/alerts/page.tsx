import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { alertParams } from "@/components/alerts/alert-params";
import { AlertsView } from "@/components/alerts/alerts-view";
import { pageInput } from "@/components/api/paging";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Alerts"));

export default async function AlertsPage({ searchParams }: PageProps<"/alerts">) {
  const me = await requireMe();
  if (!me.actions.includes("alerts:Read")) return <PageNotAllowed />;
  const { tab, state, page } = await createLoader(alertParams)(searchParams);
  if (tab === "settings") await preload(trpc.get_alert_settings.queryOptions({}));
  else if (tab === "webhooks") await preload(trpc.list_webhooks.queryOptions({}));
  else await preload(trpc.list_alerts.queryOptions({ state, ...pageInput(page) }));
  return (
    <WithQueries>
      <AlertsView />
    </WithQueries>
  );
}
