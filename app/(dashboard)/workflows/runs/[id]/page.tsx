import { load, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { orNotFound } from "@/app/_server/or-not-found";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { RunView } from "@/components/workflows/runs/run-view";
import { runInput } from "@/components/workflows/workflow-params";

export const generateMetadata = titled(msg("Workflow run"));

export default async function RunPage({ params }: PageProps<"/workflows/runs/[id]">) {
  await requireMe();
  const { id } = await params;
  const { workflow_id } = await orNotFound(load(trpc.get_workflow_execution.queryOptions(runInput(id))));
  const workflow = await load(trpc.get_workflow.queryOptions({ workflow_id })).catch(() => undefined);
  return (
    <WithQueries>
      <RunView key={id} id={id} seesWorkflow={workflow !== undefined} />
    </WithQueries>
  );
}
