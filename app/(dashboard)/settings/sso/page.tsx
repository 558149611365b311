import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";
import { SsoView } from "@/components/sso/sso-view";

export const generateMetadata = titled(msg("Single sign-on"));

export default async function SsoPage() {
  const me = await requireMe();
  if (!me.is_operator && me.role === "member") return <PageNotAllowed />;
  if (me.is_operator) await preload(trpc.list_sso_providers.queryOptions({}));
  if (me.role === "owner") {
    await Promise.all([
      preload(trpc.list_sign_in_providers.queryOptions({})),
      preload(trpc.get_sso_settings.queryOptions({})),
      preload(trpc.get_scim.queryOptions({})),
    ]);
  }
  return (
    <WithQueries>
      <SsoView />
    </WithQueries>
  );
}
