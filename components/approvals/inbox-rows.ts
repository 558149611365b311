import type { Translate } from "@/components/i18n/translate";
import type { RunRow } from "@/components/workflows/workflow-params";
import { runPeekPrefix } from "./approval-params";
import type { ApprovalRow } from "./approval-state";

/** A request for an approval, or a workflow's step that waits for the viewer's confirmation. */
export interface InboxRow extends Pick<ApprovalRow, "tool_name" | "user_name" | "state" | "requested_at"> {
  id: string;
  reason: string;
  workflow?: { name: string; step: number | null } | null;
}

export const describeStep = (t: Translate, { name, step }: NonNullable<InboxRow["workflow"]>) =>
  step ? t("{name}, step {step}", { name, step }) : name;

export const rowOfApproval = (approval: ApprovalRow): InboxRow => ({
  ...approval,
  id: approval.approval_id,
  reason: approval.rules.map(({ name }) => name).join(", "),
});

export function rowsOfRun(
  t: Translate,
  { execution_id, workflow_name, user_name, started_at, waiting }: RunRow,
): InboxRow[] {
  if (!waiting) return [];
  const row: InboxRow = {
    ...{ id: runPeekPrefix + execution_id, tool_name: waiting.tool_name, user_name, requested_at: started_at },
    ...{ state: "pending", reason: t("Your confirmation") },
    workflow: { name: workflow_name, step: waiting.step },
  };
  return [row];
}
