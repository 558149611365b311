import type { Inputs, Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Notice } from "@/components/ui/notice";

export type Decision = Inputs["review_tool_changes"]["decision"];

export const decisionWords = {
  accept: {
    one: msg("Accept"),
    all: msg("Accept all"),
    question: msg("Accept {count, plural, one {# change} other {# changes}}?"),
    consequence: msg("Agents get the new definitions from their next call."),
    done: msg("Accepted {count, plural, one {# change} other {# changes}}."),
  },
  dismiss: {
    one: msg("Dismiss|change"),
    all: msg("Dismiss all|changes"),
    question: msg("Dismiss {count, plural, one {# change} other {# changes}}?"),
    consequence: msg(
      "Agents keep the approved definitions. Each change stays out until the upstream changes that tool again.",
    ),
    done: msg("Dismissed {count, plural, one {# change} other {# changes}}."),
  },
} satisfies Record<Decision, object>;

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
  const words = decisionWords[decision];
  const unseenCount = total - changes.length;
  const cautions = [
    unseenCount > 0 && t("That includes {count, number} on other pages.", { count: unseenCount }),
    ...changes.map(
      ({ tool_name, source_name, lost_fields }) =>
        lost_fields.length > 0 && t("`{name}` drops a field that a policy guards.", { name: tool_name ?? source_name }),
    ),
    ...changes.map(
      ({ source_name, likely_renames }) =>
        likely_renames !== undefined &&
        !renamedTools.includes(likely_renames) &&
        t("`{name}` resembles `{former}`, but is not marked as its rename, so it starts without that tool's rules.", {
          name: source_name,
          former: likely_renames,
        }),
    ),
  ].filter((caution) => caution !== false);
  return (
    <ConfirmDialog
      title={t(words.question, { count: total })}
      consequence={t(words.consequence)}
      confirmLabel={t(words.all)}
      destructive={false}
      {...dialog}
    >
      {decision === "accept" && cautions.length > 0 && <Notice tone="warning">{cautions.join(" ")}</Notice>}
    </ConfirmDialog>
  );
}
