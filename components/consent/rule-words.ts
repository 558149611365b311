import type { Subject } from "@/components/access/subject";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";

export type Rule = Outputs["get_consent_rule"];

export const demandLabels = { approval: msg("A person's approval"), confirmation: msg("The caller's confirmation") };

export const subjectOf = (rule: Rule): Subject => ({
  type: rule.subject_type,
  id: rule.subject_id,
  name: rule.subject_name,
});

export function describeTarget(t: Translate, { tool_name, service, calls }: Rule): string {
  if (tool_name) return calls === "writes" ? t("`{tool}`, when it writes", { tool: tool_name }) : `\`${tool_name}\``;
  return calls === "writes" ? t("Writes of `{service}`", { service }) : t("All calls of `{service}`", { service });
}

export function describeMinutes(t: Translate, minutes: number): string {
  if (minutes % 1440 === 0) return t("{count, plural, one {# day} other {# days}}", { count: minutes / 1440 });
  if (minutes % 60 === 0) return t("{count, plural, one {# hour} other {# hours}}", { count: minutes / 60 });
  return t("{count, plural, one {# minute} other {# minutes}}", { count: minutes });
}
