import { load, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { orNotFound } from "@/app/_server/or-not-found";
import { preloadSubjectTab } from "@/app/_server/preload-subject-tab";
import { requireMe } from "@/app/_server/viewer";
import { memberTabs } from "@/components/access/subject-tab-params";
import { msg } from "@/components/i18n/message";
import { MemberView } from "@/components/members/member-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Member"));

export default async function MemberPage({ params, searchParams }: PageProps<"/members/[id]">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  const { id } = await params;
  await orNotFound(load(trpc.get_user.queryOptions({ user_id: id })));
  await preloadSubjectTab(id, memberTabs, searchParams);
  return (
    <WithQueries>
      <MemberView id={id} />
    </WithQueries>
  );
}
