import { createLoader, parseAsString } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { approvalListInput, approvalParams } from "@/components/approvals/approval-params";
import { ApprovalsView } from "@/components/approvals/approvals-view";

export const metadata = { title: "Approvals" };

export default async function ApprovalsPage({ searchParams }: PageProps<"/approvals">) {
  await requireMe();
  const { peek, ...params } = await createLoader({ ...approvalParams, peek: parseAsString })(searchParams);
  await Promise.all([
    preload(trpc.list_approvals.queryOptions(approvalListInput(params))),
    peek && preload(trpc.get_approval.queryOptions({ approval_id: peek })),
  ]);
  return (
    <WithQueries>
      <ApprovalsView />
    </WithQueries>
  );
}
