import type { PlanUsage } from "@/components/api/types";
import { Card } from "@/components/charts/card";
import { Meter } from "@/components/charts/meter";
import { useT } from "@/components/i18n/use-t";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { formatDay, formatMonth } from "./format";

export function QuotaCard({ usage: { quota, pace } }: { usage: PlanUsage }) {
  const t = useT();
  const { used, limit, remaining } = quota;
  const isSpent = remaining === 0;
  const figure = <span className="text-2xl font-semibold tracking-tight text-text">{t.number(used)}</span>;
  return (
    <Card title={formatMonth(t, quota.month)}>
      <p className="text-muted tabular-nums">
        {limit === null
          ? t.rich("{figure} billable {used, plural, one {call} other {calls}}", { figure, used })
          : t.rich("{figure} of {limit, plural, one {# call} other {# calls}} used", { figure, limit })}
      </p>
      {limit !== null && <Meter label={t("Quota used")} used={used} limit={limit} />}
      <div className="my-2">
        <Facts>
          <Fact label={t("Left|remaining")}>
            {remaining === null
              ? t("No monthly cap")
              : t("{count, plural, one {# call} other {# calls}}", { count: remaining })}
          </Fact>
          <Fact label={t("Resets")}>{t("{day}, 00:00 UTC", { day: formatDay(t, quota.resets_at) })}</Fact>
          <Fact label={t("Pace")}>
            {!isSpent &&
              (pace
                ? used === 0
                  ? t("No calls yet this month")
                  : t("About {count, plural, one {# call} other {# calls}} by the month's end", {
                      count: pace.projected_calls,
                    })
                : t("Known from the month's second day"))}
          </Fact>
        </Facts>
      </div>
      {isSpent && (
        <Notice tone="warning" title={t("This month's quota is spent")}>
          {t("Billable calls are refused until it resets or is raised.")}
        </Notice>
      )}
      {pace?.runs_out_at && (
        <Notice tone="warning">
          {t("At this pace, the quota runs out on {day}.", { day: formatDay(t, pace.runs_out_at) })}
        </Notice>
      )}
    </Card>
  );
}
