import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { pageInput } from "@/components/api/paging";
import { memberListParams } from "@/components/members/member-params";
import { MembersView } from "@/components/members/members-view";
import { serviceChoicesInput } from "@/components/services/service-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const metadata = { title: "Members" };

export default async function MembersPage({ searchParams }: PageProps<"/members">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  const { page } = await createLoader(memberListParams)(searchParams);
  await Promise.all([
    preload(trpc.list_users.queryOptions(pageInput(page))),
    preload(trpc.list_services.queryOptions(serviceChoicesInput(me))),
  ]);
  return (
    <WithQueries>
      <MembersView />
    </WithQueries>
  );
}
