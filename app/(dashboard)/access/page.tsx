import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";
import { AccessReviewView } from "@/components/tool-access/access-review-view";
import {
  reviewTabOf,
  serviceAccessInput,
  toolAccessInput,
  toolAccessParams,
} from "@/components/tool-access/tool-access-params";

export const generateMetadata = titled(msg("Access review"));

export default async function AccessReviewPage({ searchParams }: PageProps<"/access">) {
  const me = await requireMe();
  if (!me.actions.includes("tool-permissions:Read")) return <PageNotAllowed />;
  const params = await createLoader(toolAccessParams)(searchParams);
  const tab = reviewTabOf(me, params);
  if (tab === "service" && params.service)
    await preload(trpc.review_service_access.queryOptions(serviceAccessInput(params)));
  if (tab === "tool" && params.tool) await preload(trpc.list_tool_access.queryOptions(toolAccessInput(params)));
  return (
    <WithQueries>
      <AccessReviewView />
    </WithQueries>
  );
}
