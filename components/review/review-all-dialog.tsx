import type { Inputs, Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { formatCount } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";

export type Decision = Inputs["review_tool_changes"]["decision"];

export const decisionLabels = { accept: "Accept", dismiss: "Dismiss" } satisfies Record<Decision, string>;

const consequences = {
  accept: "Agents get the new definitions from their next call.",
  dismiss: "Agents keep the approved definitions. Each change stays out until the upstream changes that tool again.",
};

interface ReviewAllDialogProps {
  decision: Decision;
  list: Outputs["list_tool_changes"];
  renamedTools: string[];
  pending: boolean;
  onConfirm: () => void;
  onClose: () => void;
}

export function ReviewAllDialog({ decision, list, renamedTools, ...dialog }: ReviewAllDialogProps) {
  const t = useT();
  const { changes, total } = list;
  const unseenCount = total - changes.length;
  const cautions = [
    unseenCount > 0 && `That includes ${t.number(unseenCount)} on other pages.`,
    ...changes.map(
      ({ tool_name, lost_fields }) => lost_fields.length > 0 && `\`${tool_name}\` drops a field that a policy guards.`,
    ),
    ...changes.map(
      ({ source_name, likely_renames }) =>
        likely_renames !== undefined &&
        !renamedTools.includes(likely_renames) &&
        `\`${source_name}\` resembles \`${likely_renames}\`, but is not marked as its rename, so it starts without that tool's rules.`,
    ),
  ].filter((caution) => caution !== false);
  return (
    <ConfirmDialog
      title={`${decisionLabels[decision]} ${formatCount(total, "change")}?`}
      consequence={consequences[decision]}
      confirmLabel={`${decisionLabels[decision]} all`}
      destructive={false}
      {...dialog}
    >
      {decision === "accept" && cautions.length > 0 && <Notice tone="warning">{cautions.join(" ")}</Notice>}
    </ConfirmDialog>
  );
}
