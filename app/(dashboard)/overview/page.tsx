import { cookies } from "next/headers";
import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { overviewInput, overviewParams } from "@/components/overview/overview-params";
import { OverviewView } from "@/components/overview/overview-view";
import { readTimeZone, zoneCookie } from "@/components/overview/time-zone";
import { PageNeedsPlan } from "@/components/plans/page-needs-plan";
import { serviceChoicesInput } from "@/components/services/service-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Overview"));

export default async function OverviewPage({ searchParams }: PageProps<"/overview">) {
  const t = await getT();
  const me = await requireMe();
  if (!me.organization.features.includes("analytics"))
    return <PageNeedsPlan feature="analytics" title={t("Overview")} />;
  if (!me.actions.includes("analytics:Overview")) return <PageNotAllowed />;
  const filters = await createLoader(overviewParams)(searchParams);
  const assumedZone = readTimeZone((await cookies()).get(zoneCookie)?.value) ?? "UTC";
  await Promise.all([
    preload(trpc.get_overview.queryOptions(overviewInput(me, filters, assumedZone))),
    preload(trpc.get_plan_usage.queryOptions({})),
    preload(trpc.list_services.queryOptions(serviceChoicesInput(me))),
    filters.member && preload(trpc.get_user.queryOptions({ user_id: filters.member })),
  ]);
  return (
    <WithQueries>
      <OverviewView assumedZone={assumedZone} />
    </WithQueries>
  );
}
