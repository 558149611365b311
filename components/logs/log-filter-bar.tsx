"use client";

import { ListFilter } from "lucide-react";
import { useState } from "react";
import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { ServiceFilter } from "@/components/services/service-filter";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { FilterChips } from "./filter-chips";
import type { LogFilterChange, LogFilters } from "./log-params";
import { MoreFiltersDialog } from "./more-filters-dialog";
import { outcomes } from "./outcome";
import { PeriodFilter } from "./period-filter";

const outcomeOptions = (t: Translate) => [
  { value: "all" as const, label: t("Any outcome") },
  ...(["success", "refused", "failed", "unknown"] as const).map((value) => ({
    value,
    label: t(outcomes[value].label),
  })),
  { value: "let_through" as const, label: t("Not refused") },
];

const kindOptions = (t: Translate) =>
  [
    { value: "all", label: t("Any kind of tool") },
    { value: "tools", label: t("Services' tools") },
    { value: "gateway", label: t("Toolgate's own") },
  ] as const;

interface LogFilterBarProps {
  filters: LogFilters;
  /** What they found. */
  page: Outputs["search_tool_logs"] | undefined;
  isLoading: boolean;
  onChange: (change: LogFilterChange) => void;
  /** Absent while no filter is set. */
  onClear?: () => void;
}

export function LogFilterBar({ filters, page, isLoading, onChange, onClear }: LogFilterBarProps) {
  const t = useT();
  const { may } = useViewer();
  const [isMoreOpen, setMoreOpen] = useState(false);
  const logs = page?.logs ?? [];
  return (
    <>
      <Toolbar>
        <PeriodFilter filters={filters} period={page?.period} onChange={onChange} />
        <FilterSelect
          label={t("Outcome")}
          value={filters.outcome}
          options={outcomeOptions(t)}
          onChange={(outcome) => onChange({ outcome })}
        />
        {may("members:Read") && (
          <MemberFilter
            label={t("Member")}
            anyLabel={t("Any member")}
            value={filters.member}
            nameInRows={isLoading ? null : (logs.find((log) => log.user_id === filters.member)?.user_name ?? undefined)}
            onChange={(member) => onChange({ member })}
          />
        )}
        <ServiceFilter value={filters.service} onChange={(service) => onChange({ service })} />

        <FilterSelect
          label={t("Kind of tool")}
          value={filters.kind}
          options={kindOptions(t)}
          onChange={(kind) => onChange({ kind })}
        />
        <Button icon={ListFilter} onClick={() => setMoreOpen(true)}>
          {t("More filters")}
        </Button>
        {onClear && (
          <Button variant="ghost" onClick={onClear}>
            {t("Clear")}
          </Button>
        )}
      </Toolbar>
      <FilterChips filters={filters} logs={logs} onChange={onChange} />
      {isMoreOpen && (
        <MoreFiltersDialog filters={filters} logs={logs} onChange={onChange} onClose={() => setMoreOpen(false)} />
      )}
    </>
  );
}
