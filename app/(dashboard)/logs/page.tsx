import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { logDetailInput, logParams, logSearchInput } from "@/components/logs/log-params";
import { LogsView } from "@/components/logs/logs-view";
import { PageNeedsPlan } from "@/components/plans/page-needs-plan";
import { serviceChoicesInput } from "@/components/services/service-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Logs"));

export default async function LogsPage({ searchParams }: PageProps<"/logs">) {
  const t = await getT();
  const me = await requireMe();
  if (!me.actions.includes("analytics:Logs")) return <PageNotAllowed />;
  if (!me.organization.features.includes("analytics")) return <PageNeedsPlan feature="analytics" title={t("Logs")} />;
  const params = await createLoader(logParams)(searchParams);
  await Promise.all([
    preload(trpc.search_tool_logs.queryOptions(logSearchInput(me, params))),
    preload(trpc.list_services.queryOptions(serviceChoicesInput(me))),
    params.member && preload(trpc.get_user.queryOptions({ user_id: params.member })),
    params.peek && preload(trpc.get_tool_log.queryOptions(logDetailInput(me, params.peek))),
  ]);
  return (
    <WithQueries>
      <LogsView />
    </WithQueries>
  );
}
