import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";
import { toolAccessInput, toolAccessParams } from "@/components/tool-access/tool-access-params";
import { ToolAccessView } from "@/components/tool-access/tool-access-view";

export const generateMetadata = titled(msg("Access by tool"));

export default async function ToolAccessPage({ searchParams }: PageProps<"/access">) {
  const me = await requireMe();
  if (!me.actions.includes("tool-permissions:Read")) return <PageNotAllowed />;
  const params = await createLoader(toolAccessParams)(searchParams);
  if (params.tool) await preload(trpc.list_tool_access.queryOptions(toolAccessInput(params)));
  return (
    <WithQueries>
      <ToolAccessView />
    </WithQueries>
  );
}
