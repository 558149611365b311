import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { serviceListInput, serviceListParams } from "@/components/services/service-params";
import { ServicesView } from "@/components/services/services-view";

export const generateMetadata = titled(msg("Services"));

export default async function ServicesPage({ searchParams }: PageProps<"/services">) {
  const me = await requireMe();
  const params = await createLoader(serviceListParams)(searchParams);
  await Promise.all([
    preload(trpc.list_services.queryOptions(serviceListInput(me, params))),
    preload(trpc.list_service_logos.queryOptions({})),
  ]);
  return (
    <WithQueries>
      <ServicesView />
    </WithQueries>
  );
}
