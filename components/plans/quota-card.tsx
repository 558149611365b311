import type { PlanUsage } from "@/components/api/types";
import { Card } from "@/components/charts/card";
import { Meter } from "@/components/charts/meter";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount, formatNumber } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { formatDay, formatMonth } from "./format";

export function QuotaCard({ usage: { quota, pace } }: { usage: PlanUsage }) {
  const { used, limit, remaining } = quota;
  const isSpent = remaining === 0;
  return (
    <Card title={formatMonth(quota.month)}>
      <p className="text-muted tabular-nums">
        <span className="text-2xl font-semibold tracking-tight text-text">{formatNumber(used)}</span>{" "}
        {limit === null ? `billable ${used === 1 ? "call" : "calls"}` : `of ${formatCount(limit, "call")} used`}
      </p>
      {limit !== null && <Meter label="Allowance used" used={used} limit={limit} />}
      <div className="my-2">
        <Facts>
          <Fact label="Left">{remaining === null ? "No monthly cap" : formatCount(remaining, "call")}</Fact>
          <Fact label="Resets">{formatDay(quota.resets_at)}, 00:00 UTC</Fact>
          <Fact label="Pace">
            {!isSpent &&
              (pace
                ? used === 0
                  ? "No calls yet this month"
                  : `About ${formatCount(pace.projected_calls, "call")} by the month's end`
                : "Known from the month's second day")}
          </Fact>
        </Facts>
      </div>
      {isSpent && (
        <Notice tone="warning" title="This month's allowance is spent">
          Billable calls are refused until it resets or is raised.
        </Notice>
      )}
      {pace?.runs_out_at && (
        <Notice tone="warning">{`At this pace, the allowance runs out on ${formatDay(pace.runs_out_at)}.`}</Notice>
      )}
    </Card>
  );
}
