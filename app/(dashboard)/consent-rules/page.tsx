import { createLoader, parseAsString } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { pageInput } from "@/components/api/paging";
import { consentParams } from "@/components/consent/consent-params";
import { ConsentView } from "@/components/consent/consent-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Consent rules"));

export default async function ConsentRulesPage({ searchParams }: PageProps<"/consent-rules">) {
  const me = await requireMe();
  if (!me.actions.includes("tool-permissions:Read")) return <PageNotAllowed />;
  const { tab, page, peek } = await createLoader({ ...consentParams, peek: parseAsString })(searchParams);
  if (tab === "webhooks") await preload(trpc.list_webhooks.queryOptions({}));
  else
    await Promise.all([
      preload(trpc.list_consent_rules.queryOptions(pageInput(page))),
      peek && preload(trpc.get_consent_rule.queryOptions({ rule_id: peek })),
    ]);
  return (
    <WithQueries>
      <ConsentView />
    </WithQueries>
  );
}
