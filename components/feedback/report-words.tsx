import type { Inputs, Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";
import { capitalized } from "@/components/ui/format";
import { VisibleText } from "@/components/ui/visible-text";

export type Report = Outputs["list_reports"]["reports"][number];
export type Reason = Outputs["report_tool"]["reason"];
export type Closing = Exclude<Inputs["update_report"]["status"], "open">;

/** What a member can report. */
export const reasons: Record<Reason, { label: string; hint: string }> = {
  broken: { label: "Broken", hint: "It fails, though the call is right." },
  degraded: { label: "Degraded", hint: "It is slow, or fails now and then." },
  incorrect_output: { label: "Incorrect output", hint: "It answers, but wrongly." },
  timeout: { label: "Timeout", hint: "It doesn't answer in time." },
  other: { label: "Other", hint: "Such as a description that misleads." },
};

/** What the gateway files, and how to mend it. */
export const faults: Partial<Record<string, { label: string; advice: string }>> = {
  reference_unresolved: {
    label: "Unreadable secret",
    advice:
      "The credential's reference can't be resolved. Check its variable or Vault entry, then test the connection.",
  },
  removed_upstream: {
    label: "Removed upstream",
    advice: "Its upstream no longer lists it, and it is still being called. Review the service's changes.",
  },
  conflict: {
    label: "Outdated definition",
    advice: "This release changed the tool. Accept that under the service's changes.",
  },
  overloaded: { label: "Overloaded", advice: "Toolgate had no room for these calls. Tell the operator." },
  internal_error: {
    label: "Internal error",
    advice: "Toolgate failed unexpectedly. The operator can find the cause in the server's log.",
  },
};

export const labelOfReason = (reason: string) => faults[reason]?.label ?? capitalized(reason.replaceAll("_", " "));

const statusTones: Record<Report["status"], Tone> = { open: "warning", resolved: "success", dismissed: "neutral" };

export function ReportStatus({ report: { status, reopened_at } }: { report: Report }) {
  const t = useT();
  return (
    <Badge dot tone={statusTones[status]}>
      {reopened_at ? t("Reopened") : capitalized(status)}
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
