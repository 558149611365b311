import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";

export type ApprovalRow = Outputs["list_approvals"]["approvals"][number];

const states: Record<ApprovalRow["state"], { label: Message; tone: Tone }> = {
  pending: { label: msg("Waiting"), tone: "warning" },
  approved: { label: msg("Approved"), tone: "accent" },
  used: { label: msg("Approved and run"), tone: "success" },
  rejected: { label: msg("Rejected"), tone: "danger" },
  expired: { label: msg("Expired"), tone: "neutral" },
  voided: { label: msg("Voided"), tone: "neutral" },
};

export function StateBadge({ state }: Pick<ApprovalRow, "state">) {
  const t = useT();
  return (
    <Badge dot tone={states[state].tone}>
      {t(states[state].label)}
    </Badge>
  );
}
