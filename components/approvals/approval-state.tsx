import type { Outputs } from "@/components/api/types";
import { Badge, type Tone } from "@/components/ui/badge";

export type ApprovalRow = Outputs["list_approvals"]["approvals"][number];

const states: Record<ApprovalRow["state"], { label: string; tone: Tone }> = {
  pending: { label: "Waiting", tone: "warning" },
  approved: { label: "Approved", tone: "accent" },
  used: { label: "Approved and run", tone: "success" },
  rejected: { label: "Rejected", tone: "danger" },
  expired: { label: "Expired", tone: "neutral" },
  voided: { label: "Voided", tone: "neutral" },
};

export function StateBadge({ state }: Pick<ApprovalRow, "state">) {
  return (
    <Badge dot tone={states[state].tone}>
      {states[state].label}
    </Badge>
  );
}
