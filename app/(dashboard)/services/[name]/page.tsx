import { createLoader } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { orNotFound } from "@/app/_server/or-not-found";
import { preloadActivity } from "@/app/_server/preload-activity";
import { requireMe } from "@/app/_server/viewer";
import {
  catalogScope,
  changeListInput,
  serviceParams,
  toolListInput,
  toolSearchInput,
} from "@/components/services/service-params";
import { ServiceView } from "@/components/services/service-view";

export async function generateMetadata({ params }: PageProps<"/services/[name]">) {
  return { title: (await params).name };
}

export default async function ServicePage({ params, searchParams }: PageProps<"/services/[name]">) {
  const me = await requireMe();
  const { name } = await params;
  const { tab, q, page, peek, dismissed } = await createLoader(serviceParams)(searchParams);
  const seesSettings = me.actions.includes("services:Read");
  const showsPayments = tab === "settings" && me.actions.includes("spending:Read");
  await Promise.all([
    orNotFound(load(trpc.list_service_tools.queryOptions(toolListInput(me, name, page)))),
    preload(trpc.list_service_logos.queryOptions({})),
    seesSettings && preload(trpc.get_service.queryOptions({ service: name })),
    q.trim() && preload(trpc.search_tools.queryOptions(toolSearchInput(name, q.trim(), page))),
    seesSettings &&
      tab === "changes" &&
      preload(trpc.list_tool_changes.queryOptions(changeListInput(name, dismissed, page))),
    tab === "defaults" && preload(trpc.get_parameter_defaults.queryOptions({ service: name })),
    showsPayments && preload(trpc.list_paid_services.queryOptions({ service: name })),
    showsPayments && preload(trpc.get_payment_wallet.queryOptions({})),
    tab === "health" && preloadActivity(me, name),
    tab === "tools" && peek && preload(trpc.get_tool_schema.queryOptions({ tool_name: peek, ...catalogScope(me) })),
  ]);
  return (
    <WithQueries>
      <ServiceView name={name} />
    </WithQueries>
  );
}
