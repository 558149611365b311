"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { Figure } from "@/components/charts/figure";
import { Meter } from "@/components/charts/meter";
import { useT } from "@/components/i18n/use-t";

/** The whole organization's billable calls in this month, whatever the page's filters. */
export function QuotaFigure() {
  const t = useT();
  const { data } = useQuery(useTRPC().get_plan_usage.queryOptions({}));
  if (!data) return <Figure label={t("Quota used")} value="–" href="/usage" />;
  const { used, limit } = data.quota;
  const [lastMonth] = data.earlier_months;
  return (
    <Figure label={t("Quota used")} value={t.number(used)} href="/usage">
      {limit === null ? (
        t("this month, no cap")
      ) : (
        <div className="grid grid-cols-[auto_1fr] items-center gap-2">
          {t("of {limit}|caption", { limit: t.number(limit) })}
          <Meter label={t("This month's quota")} used={used} limit={limit} />
        </div>
      )}
      {lastMonth && <p className="mt-0.5">{t("{count, number} last month", { count: lastMonth.used })}</p>}
    </Figure>
  );
}
