import { createLoader, parseAsString } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import {
  approvalListInput,
  approvalParams,
  confirmationListInput,
  runIdOfPeek,
} from "@/components/approvals/approval-params";
import { ApprovalsView } from "@/components/approvals/approvals-view";
import { msg } from "@/components/i18n/message";
import { runInput } from "@/components/workflows/workflow-params";

export const generateMetadata = titled(msg("Approvals"));

export default async function ApprovalsPage({ searchParams }: PageProps<"/approvals">) {
  await requireMe();
  const { peek, ...params } = await createLoader({ ...approvalParams, peek: parseAsString })(searchParams);
  const runId = peek && runIdOfPeek(peek);
  await Promise.all([
    preload(trpc.list_workflow_executions.queryOptions(confirmationListInput)),
    preload(trpc.list_approvals.queryOptions(approvalListInput(params))),
    runId && preload(trpc.get_workflow_execution.queryOptions(runInput(runId))),
    peek && !runId && preload(trpc.get_approval.queryOptions({ approval_id: peek })),
  ]);
  return (
    <WithQueries>
      <ApprovalsView />
    </WithQueries>
  );
}
