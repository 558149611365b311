import type { Approval as Row } from "@/server/platform/database/generated/sqlite/client";
import type { ConsentRule } from "../rules/consent-rule";

export const approvalStates = ["pending", "approved", "rejected", "used", "expired", "voided"] as const;
export type ApprovalState = (typeof approvalStates)[number];

export type Approval = Omit<Row, "sealedArguments">;
export const withoutArguments = { sealedArguments: true } as const;

/** One rule's demand, as it stood when the call was made. */
export interface Requirement {
  ruleId: string;
  version: number;
  name: string;
  approverIds: string[];
  allowsSelf: boolean;
  minutes: number;
  approvedById?: string;
}

export function requirementOf({ id, version, name, terms }: ConsentRule): Requirement {
  const { approver_ids: approverIds, allow_self_approval: allowsSelf, expires_after_minutes: minutes } = terms;
  return { ruleId: id, version, name, approverIds, allowsSelf, minutes };
}

export const requirementsOf = (approval: Approval) => JSON.parse(approval.requirements) as Requirement[];

/** How long it waits for its decision, and then for its run. */
export const lifetimeMinutes = (requirements: Requirement[]) => Math.min(...requirements.map(({ minutes }) => minutes));

export function stateOf({ status, expiresAt }: Approval): ApprovalState {
  const isLapsed = (status === "pending" || status === "approved") && expiresAt.getTime() <= Date.now();
  return isLapsed ? "expired" : (status as ApprovalState);
}

/** What its sealed arguments are bound to. */
export const argumentsBinding = (id: string) => `approval ${id}`;

export const inboxUrl = (publicUrl: string, id: string) => `${publicUrl}/approvals?peek=${id}`;

/** What the caller of an approval in each state should know, and do. */
export function adviceOn(approval: Approval): string {
  const note = approval.note ? ` The approver's note: ${JSON.stringify(approval.note)}` : "";
  const anew = "Nothing ran. To ask again, repeat the call without a confirm_token.";
  const advice: Record<ApprovalState, string> = {
    pending:
      "It waits under Approvals in the dashboard, and nothing ran. Tell your user, then repeat the call unchanged once it is " +
      "approved; check_approval tells without running it.",
    approved: `It is approved. Repeat the call unchanged to run it, once.${note}`,
    rejected: `An approver rejected it. Nothing ran. Don't repeat it; tell your user.${note}`,
    used: `It was approved, and has been spent on the call ${approval.executionId}. This one did not run.${note}`,
    expired: `It expired ${approval.status === "approved" ? "after its approval, unused" : "undecided"}. ${anew}`,
    voided: `${approval.note} ${anew}`,
  };
  const state = stateOf(approval);
  // Repeating a run's step by hand would make its write twice.
  if (approval.workflowRunId && (state === "pending" || state === "approved"))
    return `It is ${state}. Its workflow run takes the step by itself once it is approved, so don't repeat the call.${note}`;
  return advice[state];
}
