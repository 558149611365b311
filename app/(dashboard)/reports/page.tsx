import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { reportParams, reportsInput } from "@/components/feedback/report-params";
import { ReportsView } from "@/components/feedback/reports-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Reports"));

export default async function ReportsPage({ searchParams }: PageProps<"/reports">) {
  const me = await requireMe();
  if (!me.actions.includes("reports:Manage")) return <PageNotAllowed />;
  await preload(trpc.list_reports.queryOptions(reportsInput(await createLoader(reportParams)(searchParams))));
  return (
    <WithQueries>
      <ReportsView />
    </WithQueries>
  );
}
