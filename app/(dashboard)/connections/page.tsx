import { cookies } from "next/headers";
import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { connectionParams, everyoneInput, galleryInput } from "@/components/connections/connection-params";
import { ConnectionsView } from "@/components/connections/connections-view";
import { msg } from "@/components/i18n/message";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export const generateMetadata = titled(msg("Connections"));

export default async function ConnectionsPage({ searchParams }: PageProps<"/connections">) {
  const me = await requireMe();
  const params = await createLoader(connectionParams)(searchParams);
  const { service, tab, q, page } = params;
  const seesAll = me.actions.includes("connections:Read");
  await Promise.all([
    preload(trpc.list_connectable_services.queryOptions(service ? { service } : galleryInput(q.trim(), page))),
    seesAll &&
      (service ?? tab === "everyone") &&
      preload(trpc.list_all_connections.queryOptions(everyoneInput(params))),
    seesAll && tab === "everyone" && preload(trpc.list_service_logos.queryOptions({})),
    seesAll && service && preload(trpc.get_oauth_app.queryOptions({ service })),
  ]);
  // The words come from a cookie, so that no link can choose them.
  const prefix = runningGateway().sessionCookie.secure ? "__Host-" : "";
  const failure = (await cookies()).get(`${prefix}toolgate-connect-failure`)?.value;
  return (
    <WithQueries>
      <ConnectionsView failure={failure} />
    </WithQueries>
  );
}
