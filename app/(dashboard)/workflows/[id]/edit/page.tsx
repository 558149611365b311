import { load, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { orNotFound } from "@/app/_server/or-not-found";
import { preloadSteps } from "@/app/_server/preload-steps";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";
import { EditWorkflowView } from "@/components/workflows/builder/builder-views";

export const generateMetadata = titled(msg("Edit workflow"));

export default async function EditWorkflowPage({ params }: PageProps<"/workflows/[id]/edit">) {
  await requireMe();
  const { id } = await params;
  const { access, steps } = await orNotFound(load(trpc.get_workflow.queryOptions({ workflow_id: id })));
  if (access === "run") return <PageNotAllowed />;
  await preloadSteps(steps);
  return (
    <WithQueries>
      <EditWorkflowView key={id} id={id} />
    </WithQueries>
  );
}
