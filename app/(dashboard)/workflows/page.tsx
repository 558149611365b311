import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import {
  runListInput,
  runListParams,
  workflowListInput,
  workflowListParams,
} from "@/components/workflows/workflow-params";
import { WorkflowsView } from "@/components/workflows/workflows-view";

export const generateMetadata = titled(msg("Workflows"));

export default async function WorkflowsPage({ searchParams }: PageProps<"/workflows">) {
  const me = await requireMe();
  const params = await createLoader({ ...workflowListParams, ...runListParams })(searchParams);
  if (params.tab === "runs") await preload(trpc.list_workflow_executions.queryOptions(runListInput(me, params)));
  else await preload(trpc.list_workflows.queryOptions(workflowListInput(params)));
  return (
    <WithQueries>
      <WorkflowsView />
    </WithQueries>
  );
}
