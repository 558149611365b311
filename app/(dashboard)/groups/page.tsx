import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { groupListInput, groupListParams } from "@/components/groups/group-params";
import { GroupsView } from "@/components/groups/groups-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Groups"));

export default async function GroupsPage({ searchParams }: PageProps<"/groups">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  await preload(trpc.list_groups.queryOptions(groupListInput(await createLoader(groupListParams)(searchParams))));
  return (
    <WithQueries>
      <GroupsView />
    </WithQueries>
  );
}
