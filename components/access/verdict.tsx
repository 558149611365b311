import type { AccessRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import type { Subject } from "./subject";

const ruleLabels: Partial<Record<string, Message>> = {
  suspended: msg("Suspended"),
  group_tool: msg("Group rule for this tool"),
  group_service: msg("Group rule for the service"),
  organization: msg("Blocked for the organization"),
  key: msg("Key's limits"),
  member_tool: msg("Override for this tool"),
  member_service: msg("Override for the service"),
  role_default: msg("Default for the role"),
} satisfies Record<AccessRow["rule"], Message>;

/** The log keeps rules as text, and may hold one that is no longer known. */
export function describeRule(t: Translate, rule: string, group?: string): string {
  if (group)
    return rule === "group_tool"
      ? t("Group {group}, for this tool", { group })
      : t("Group {group}, for the service", { group });
  const label = ruleLabels[rule];
  return label ? t(label) : rule;
}

/** The organization's rows speak of a plain member, whose default is no denial for everyone. */
export function SubjectVerdict({ subject, row }: { subject: Subject; row: AccessRow }) {
  const t = useT();
  const isForAdmins = subject.type === "organization" && row.rule === "role_default" && !row.allowed;
  return isForAdmins ? <Badge>{t("Admins only")}</Badge> : <VerdictBadge row={row} />;
}

export function VerdictBadge({ row }: { row: Pick<AccessRow, "allowed" | "tool_count" | "allowed_tool_count"> }) {
  const t = useT();
  const { tool_count: total = 0, allowed_tool_count: allowedCount = 0 } = row;
  // A service's tools can have overrides of their own, against the service's verdict.
  if (allowedCount !== (row.allowed ? total : 0)) {
    return (
      <Badge dot tone="warning">
        {t("{count, number} allowed", { count: allowedCount })}
      </Badge>
    );
  }
  return (
    <Badge dot tone={row.allowed ? "success" : "danger"}>
      {row.allowed ? t("Allowed") : t("Denied")}
    </Badge>
  );
}
