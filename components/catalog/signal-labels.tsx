import type { ToolRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";

export const formatRate = (t: Translate, rate: number) => `${t.number(rate * 100)}%`;

export function MatchBadge({ match }: { match?: "strong" | "weak" }) {
  const t = useT();
  return match && (match === "strong" ? <Badge tone="success">{t("Strong")}</Badge> : <Badge>{t("Weak")}</Badge>);
}

export function ReadinessBadge({ readiness }: Pick<ToolRow, "readiness">) {
  const t = useT();
  return (
    <Badge dot tone={readiness === "ready" ? "success" : "neutral"}>
      {readiness === "ready" ? t("Ready") : t("Not connected")}
    </Badge>
  );
}

/** Nothing for a tool that nobody has run. */
export function SuccessRate({ reliability }: Pick<ToolRow, "reliability">) {
  const t = useT();
  if (!reliability?.calls_30d) return null;
  const { calls_30d, success_rate_30d: rate } = reliability;
  if (rate === null)
    return (
      <span className="text-muted">{t("{count, plural, one {# call} other {# calls}}", { count: calls_30d })}</span>
    );
  return t("{rate} of {count, number}", { rate: formatRate(t, rate), count: calls_30d });
}
