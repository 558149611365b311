import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { changeListInput, changeParams } from "@/components/history/change-params";
import { HistoryView } from "@/components/history/history-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Change history"));

export default async function HistoryPage({ searchParams }: PageProps<"/history">) {
  const me = await requireMe();
  if (!me.actions.includes("audit:Read")) return <PageNotAllowed />;
  const params = await createLoader(changeParams)(searchParams);
  await Promise.all([
    preload(trpc.list_changes.queryOptions(changeListInput(params))),
    ...[params.author, params.subject]
      .filter(Boolean)
      .map((user_id) => preload(trpc.get_user.queryOptions({ user_id }))),
  ]);
  return (
    <WithQueries>
      <HistoryView />
    </WithQueries>
  );
}
