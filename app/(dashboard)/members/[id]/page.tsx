import { createLoader } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { orNotFound } from "@/app/_server/or-not-found";
import { requireMe } from "@/app/_server/viewer";
import { keyListInput } from "@/components/keys/key-params";
import { accessInput, memberParams } from "@/components/members/member-params";
import { MemberView } from "@/components/members/member-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const metadata = { title: "Member" };

export default async function MemberPage({ params, searchParams }: PageProps<"/members/[id]">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  const member = await orNotFound(load(trpc.get_user.queryOptions({ user_id: (await params).id })));
  const view = await createLoader(memberParams)(searchParams);
  await (view.tab === "keys"
    ? preload(trpc.list_keys.queryOptions(keyListInput(view.page, member.user_id)))
    : preload(trpc.list_user_access.queryOptions(accessInput(member.user_id, view))));
  return (
    <WithQueries>
      <MemberView member={member} />
    </WithQueries>
  );
}
