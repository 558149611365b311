import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { memberListInput, memberListParams } from "@/components/members/member-params";
import { MembersView } from "@/components/members/members-view";
import { serviceChoicesInput } from "@/components/services/service-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Members"));

export default async function MembersPage({ searchParams }: PageProps<"/members">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  const params = await createLoader(memberListParams)(searchParams);
  await Promise.all([
    preload(trpc.list_users.queryOptions(memberListInput(params))),
    preload(trpc.list_services.queryOptions(serviceChoicesInput(me))),
    params.group && preload(trpc.get_group.queryOptions({ group_id: params.group })),
  ]);
  return (
    <WithQueries>
      <MembersView />
    </WithQueries>
  );
}
