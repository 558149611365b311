import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { AiView } from "@/components/ai/ai-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Hosted AI"));

export default async function AiPage() {
  const me = await requireMe();
  if (!me.actions.includes("ai:Manage")) return <PageNotAllowed />;
  await preload(trpc.get_ai_settings.queryOptions({}));
  return (
    <WithQueries>
      <AiView />
    </WithQueries>
  );
}
