import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PoliciesView } from "@/components/policies/policies-view";
import { policyListInput, policyListParams } from "@/components/policies/policy-params";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Parameter policies"));

export default async function PoliciesPage({ searchParams }: PageProps<"/policies">) {
  const me = await requireMe();
  if (!me.actions.includes("tool-permissions:Read")) return <PageNotAllowed />;
  const params = await createLoader(policyListParams)(searchParams);
  await preload(trpc.list_parameter_policies.queryOptions(policyListInput(params)));
  return (
    <WithQueries>
      <PoliciesView />
    </WithQueries>
  );
}
