import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { pageInput } from "@/components/api/paging";
import { msg } from "@/components/i18n/message";
import { ActionPoliciesView } from "@/components/management/policies-view";
import { actionPolicyParams } from "@/components/management/policy-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Management policies"));

export default async function ActionPoliciesPage({ searchParams }: PageProps<"/management-policies">) {
  const me = await requireMe();
  if (!me.actions.includes("policies:Read")) return <PageNotAllowed />;
  const { page } = await createLoader(actionPolicyParams)(searchParams);
  await preload(trpc.list_action_policies.queryOptions(pageInput(page)));
  return (
    <WithQueries>
      <ActionPoliciesView />
    </WithQueries>
  );
}
