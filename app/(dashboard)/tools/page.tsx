import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { catalogInput, catalogParams, searchesAsOthers } from "@/components/catalog/catalog-params";
import { CatalogView } from "@/components/catalog/catalog-view";
import { msg } from "@/components/i18n/message";
import { serviceChoicesInput } from "@/components/services/service-params";

export const generateMetadata = titled(msg("Catalog"));

export default async function CatalogPage({ searchParams }: PageProps<"/tools">) {
  const me = await requireMe();
  const params = await createLoader(catalogParams)(searchParams);
  await Promise.all([
    preload(trpc.browse_tools.queryOptions(catalogInput(params))),
    preload(trpc.list_services.queryOptions(serviceChoicesInput(me))),
    params.member && searchesAsOthers(me) && preload(trpc.get_user.queryOptions({ user_id: params.member })),
  ]);
  return (
    <WithQueries>
      <CatalogView />
    </WithQueries>
  );
}
