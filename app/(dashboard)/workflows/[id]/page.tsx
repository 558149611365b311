import { createLoader } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { orNotFound } from "@/app/_server/or-not-found";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { runListInput, runListParams, workflowParams } from "@/components/workflows/workflow-params";
import { WorkflowView } from "@/components/workflows/workflow-view";

export const generateMetadata = titled(msg("Workflow"));

export default async function WorkflowPage({ params, searchParams }: PageProps<"/workflows/[id]">) {
  const me = await requireMe();
  const { id } = await params;
  const { tab, ...shown } = await createLoader({ ...workflowParams, ...runListParams })(searchParams);
  const { execution_mode } = await orNotFound(load(trpc.get_workflow.queryOptions({ workflow_id: id })));
  if (execution_mode === "instructions") await preload(trpc.get_ai_status.queryOptions({}));
  if (tab === "runs") await preload(trpc.list_workflow_executions.queryOptions(runListInput(me, shown, id)));
  if (tab === "sharing") await preload(trpc.check_workflow_sharing.queryOptions({ workflow_id: id }));
  return (
    <WithQueries>
      <WorkflowView key={id} id={id} />
    </WithQueries>
  );
}
