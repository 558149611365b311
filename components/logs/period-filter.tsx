"use client";

import { useState, type ComponentProps } from "react";
import { useT } from "@/components/i18n/use-t";
import { FilterSelect } from "@/components/ui/filter-select";
import { hasExactPeriod, periodOptions, type LogFilters } from "./log-params";
import { PeriodDialog } from "./period-dialog";

interface PeriodFilterProps extends Omit<ComponentProps<typeof PeriodDialog>, "onClose"> {
  filters: Pick<LogFilters, "days" | "from" | "to">;
}

export function PeriodFilter({ filters, period, onChange }: PeriodFilterProps) {
  const t = useT();
  const [isChoosing, setChoosing] = useState(false);
  const isExact = hasExactPeriod(filters);
  const exactOption = { value: "exact", label: t("Exact period") } as const;
  const choosingOption = { value: "choose", label: t("Choose a period…") } as const;
  return (
    <>
      <FilterSelect<LogFilters["days"] | "exact" | "choose">
        label={t("Period")}
        value={isExact ? "exact" : filters.days}
        options={[...periodOptions(t), ...(isExact ? [exactOption] : []), choosingOption]}
        onChange={(days) => (typeof days === "number" ? onChange({ days, from: null, to: null }) : setChoosing(true))}
      />
      {isChoosing && <PeriodDialog period={period} onChange={onChange} onClose={() => setChoosing(false)} />}
    </>
  );
}
