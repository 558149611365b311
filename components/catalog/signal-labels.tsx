import type { ToolRow } from "@/components/api/types";
import { Badge } from "@/components/ui/badge";
import { formatCount, formatNumber } from "@/components/ui/format";

export const formatRate = (rate: number) => `${formatNumber(rate * 100)}%`;

export function MatchBadge({ match }: { match?: "strong" | "weak" }) {
  return match && (match === "strong" ? <Badge tone="success">Strong</Badge> : <Badge>Weak</Badge>);
}

export function ReadinessBadge({ readiness }: Pick<ToolRow, "readiness">) {
  return (
    <Badge dot tone={readiness === "ready" ? "success" : "neutral"}>
      {readiness === "ready" ? "Ready" : "Not connected"}
    </Badge>
  );
}

/** Nothing for a tool that nobody has run. */
export function SuccessRate({ reliability }: Pick<ToolRow, "reliability">) {
  if (!reliability?.calls_30d) return null;
  const { calls_30d, success_rate_30d: rate } = reliability;
  if (rate === null) return <span className="text-muted">{formatCount(calls_30d, "call")}</span>;
  return `${formatRate(rate)} of ${formatNumber(calls_30d)}`;
}
