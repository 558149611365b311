import type { Inputs, Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { describeErrorCode } from "@/components/logs/outcome";
import { Badge, type Tone } from "@/components/ui/badge";
import { VisibleText } from "@/components/ui/visible-text";

export type Report = Outputs["list_reports"]["reports"][number];
export type Reason = Outputs["report_tool"]["reason"];
export type Closing = Exclude<Inputs["update_report"]["status"], "open">;

/** What a member can report. */
export const reasons: Record<Reason, { label: Message; hint: Message }> = {
  broken: { label: msg("Broken|tool"), hint: msg("It fails, though the call is right.") },
  degraded: { label: msg("Degraded|tool"), hint: msg("It is slow, or fails now and then.") },
  incorrect_output: { label: msg("Incorrect output"), hint: msg("It answers, but wrongly.") },
  timeout: { label: msg("Timeout"), hint: msg("It doesn't answer in time.") },
  other: { label: msg("Other"), hint: msg("Such as a description that misleads.") },
};

/** What the gateway files, and how to mend it. */
export const faults: Partial<Record<string, { label: Message; advice: Message }>> = {
  reference_unresolved: {
    label: msg("Unreadable secret"),
    advice: msg(
      "The credential's reference can't be resolved. Check its variable or Vault entry, then test the connection.",
    ),
  },
  removed_upstream: {
    label: msg("Removed upstream"),
    advice: msg("Its upstream no longer lists it, and it is still being called. Review the service's changes."),
  },
  conflict: {
    label: msg("Outdated definition"),
    advice: msg("This release changed the tool. Accept that under the service's changes."),
  },
  overloaded: { label: msg("Overloaded"), advice: msg("Toolgate had no room for these calls. Tell the operator.") },
  internal_error: {
    label: msg("Internal error"),
    advice: msg("Toolgate failed unexpectedly. The operator can find the cause in the server's log."),
  },
};

const knownReasons: Partial<Record<string, { label: Message }>> = { ...reasons, ...faults };

/** The gateway files its other faults under their error codes. */
export function labelOfReason(t: Translate, reason: string): string {
  const known = knownReasons[reason];
  return known ? t(known.label) : describeErrorCode(t, reason.toUpperCase());
}

export function adviceOn(t: Translate, reason: string): string {
  const fault = faults[reason];
  return fault ? t(fault.advice) : "";
}

const statuses: Record<Report["status"], { label: Message; tone: Tone }> = {
  open: { label: msg("Open|unresolved"), tone: "warning" },
  resolved: { label: msg("Resolved"), tone: "success" },
  dismissed: { label: msg("Dismissed|set aside"), tone: "neutral" },
};

export function ReportStatus({ report: { status, reopened_at } }: { report: Report }) {
  const t = useT();
  return (
    <Badge dot tone={statuses[status].tone}>
      {reopened_at ? t("Reopened") : t(statuses[status].label)}
    </Badge>
  );
}

/** What a member or their agent wrote, as plain text. */
export function MemberText({ text }: { text: string | null }) {
  if (!text) return null;
  return (
    <p className="wrap-anywhere whitespace-pre-wrap">
      <VisibleText text={text} />
    </p>
  );
}
