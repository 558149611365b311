import type { Subject } from "@/components/access/subject";
import type { Outputs } from "@/components/api/types";
import { formatCount } from "@/components/ui/format";

export type Rule = Outputs["get_consent_rule"];

export const demandLabels = { approval: "A person's approval", confirmation: "The caller's confirmation" };

export const subjectOf = (rule: Rule): Subject => ({
  type: rule.subject_type,
  id: rule.subject_id,
  name: rule.subject_name,
});

export function describeTarget({ tool_name, service, calls }: Rule): string {
  if (tool_name) return `\`${tool_name}\`${calls === "writes" ? ", when it writes" : ""}`;
  return `${calls === "writes" ? "Writes" : "All calls"} of \`${service}\``;
}

export function describeMinutes(minutes: number): string {
  if (minutes % 1440 === 0) return formatCount(minutes / 1440, "day");
  return minutes % 60 === 0 ? formatCount(minutes / 60, "hour") : formatCount(minutes, "minute");
}
