import { createLoader, type inferParserType } from "nuqs/server";
import { load, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { preloadSteps } from "@/app/_server/preload-steps";
import { requireMe } from "@/app/_server/viewer";
import { failureOf } from "@/components/api/failure";
import type { Me } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { logScope } from "@/components/logs/log-params";
import { NewWorkflowView } from "@/components/workflows/builder/builder-views";
import { newWorkflowParams } from "@/components/workflows/workflow-params";
import { stringifyJson } from "@/server/platform/json";

export const generateMetadata = titled(msg("New workflow"));

async function startOf(me: Me, { logs, copy }: inferParserType<typeof newWorkflowParams>) {
  if (logs.length > 0) return load(trpc.draft_workflow.queryOptions({ log_ids: logs, scope: logScope(me) }));
  if (!copy) return undefined;
  const original = await load(trpc.get_workflow.queryOptions({ workflow_id: copy }));
  const t = await getT();
  return { ...original, name: t("Copy of {name}", { name: original.name }), notes: [] };
}

export default async function NewWorkflowPage({ searchParams }: PageProps<"/workflows/new">) {
  const me = await requireMe();
  const params = await createLoader(newWorkflowParams)(searchParams);
  const { start, failure } = await startOf(me, params).then(
    (found) => ({ start: found, failure: undefined }),
    (error: unknown) => ({ start: undefined, failure: failureOf(error).message }),
  );
  await preloadSteps(start?.steps ?? []);
  return (
    <WithQueries>
      <NewWorkflowView
        key={JSON.stringify(params)}
        startJson={start && stringifyJson(start)}
        notes={start?.notes}
        failure={failure}
      />
    </WithQueries>
  );
}
