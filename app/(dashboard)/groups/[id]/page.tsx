import { load, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { orNotFound } from "@/app/_server/or-not-found";
import { preloadSubjectTab } from "@/app/_server/preload-subject-tab";
import { requireMe } from "@/app/_server/viewer";
import { groupTabs } from "@/components/access/subject-tab-params";
import { GroupView } from "@/components/groups/group-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Group"));

export default async function GroupPage({ params, searchParams }: PageProps<"/groups/[id]">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  const { id } = await params;
  await orNotFound(load(trpc.get_group.queryOptions({ group_id: id })));
  await preloadSubjectTab(id, groupTabs, searchParams);
  return (
    <WithQueries>
      <GroupView id={id} />
    </WithQueries>
  );
}
