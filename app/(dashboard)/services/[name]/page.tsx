import { createLoader } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { orNotFound } from "@/app/_server/or-not-found";
import { requireMe } from "@/app/_server/viewer";
import { catalogScope, serviceParams, toolListInput, toolSearchInput } from "@/components/services/service-params";
import { ServiceView } from "@/components/services/service-view";

export async function generateMetadata({ params }: PageProps<"/services/[name]">) {
  return { title: (await params).name };
}

export default async function ServicePage({ params, searchParams }: PageProps<"/services/[name]">) {
  const me = await requireMe();
  const { name } = await params;
  const { q, page, peek } = await createLoader(serviceParams)(searchParams);
  await Promise.all([
    orNotFound(load(trpc.list_service_tools.queryOptions(toolListInput(me, name, page)))),
    me.actions.includes("services:Read") && preload(trpc.get_service.queryOptions({ service: name })),
    q.trim() && preload(trpc.search_tools.queryOptions(toolSearchInput(name, q.trim(), page))),
    peek && preload(trpc.get_tool_schema.queryOptions({ tool_name: peek, ...catalogScope(me) })),
  ]);
  return (
    <WithQueries>
      <ServiceView name={name} />
    </WithQueries>
  );
}
