import type { PlanUsage } from "@/components/api/types";
import { Card } from "@/components/charts/card";
import { percentOf } from "@/components/charts/percent";
import { useT } from "@/components/i18n/use-t";
import { formatMonth } from "./format";

export function EarlierMonths({ months }: { months: PlanUsage["earlier_months"] }) {
  const t = useT();
  const highest = Math.max(1, ...months.map(({ used }) => used));
  return (
    <Card title={t("Earlier months")}>
      {months.length === 0 ? (
        <p className="grid flex-1 place-items-center py-6 text-muted">{t("No billable calls before this month.")}</p>
      ) : (
        <table aria-label={t("Earlier months")} className="w-full table-fixed tabular-nums">
          <thead>
            <tr className="h-6 text-xs text-muted *:font-medium">
              <th scope="col" className="text-left">
                {t("Month")}
              </th>
              <th scope="col" className="w-28 text-right">
                {t("Billable calls")}
              </th>
            </tr>
          </thead>
          <tbody>
            {months.map(({ month, used }) => (
              <tr key={month} className="h-8">
                <th scope="row" className="relative px-2 text-left font-normal">
                  <span
                    style={{ width: `${percentOf(used, highest)}%` }}
                    className="absolute inset-y-0.5 left-0 rounded-sm bg-chart-calm/20"
                  />
                  <span className="relative">{formatMonth(t, month)}</span>
                </th>
                <td className="text-right font-medium">{t.number(used)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}
