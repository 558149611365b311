import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { organizationListInput, organizationListParams } from "@/components/organizations/organization-params";
import { OrganizationsView } from "@/components/organizations/organizations-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("All organizations"));

export default async function OrganizationsPage({ searchParams }: PageProps<"/organizations">) {
  if (!(await requireMe()).is_operator) return <PageNotAllowed />;
  const params = await createLoader(organizationListParams)(searchParams);
  await Promise.all([
    preload(trpc.list_organizations.queryOptions(organizationListInput(params))),
    preload(trpc.list_plans.queryOptions({})),
  ]);
  return (
    <WithQueries>
      <OrganizationsView />
    </WithQueries>
  );
}
