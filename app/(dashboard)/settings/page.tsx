import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { preloadSubjectTab } from "@/app/_server/preload-subject-tab";
import { requireMe } from "@/app/_server/viewer";
import { organizationTabs } from "@/components/access/subject-tab-params";
import { msg } from "@/components/i18n/message";
import { OrganizationView } from "@/components/organization/organization-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Organization"));

export default async function OrganizationPage({ searchParams }: PageProps<"/settings">) {
  const me = await requireMe();
  if (!me.actions.includes("members:Read")) return <PageNotAllowed />;
  await Promise.all([
    preloadSubjectTab(me.organization.organization_id, organizationTabs, searchParams),
    preload(trpc.get_retention.queryOptions({})),
    preload(trpc.get_skill_settings.queryOptions({})),
  ]);
  return (
    <WithQueries>
      <OrganizationView />
    </WithQueries>
  );
}
