"use client";

import { X } from "lucide-react";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { periodsInDays, type LogFilters } from "./log-params";
import { outcomes } from "./outcome";

const outcomeOptions = [
  { value: "all" as const, label: "Any outcome" },
  ...(["success", "refused", "failed", "unknown"] as const).map((value) => ({ value, label: outcomes[value].label })),
];

const kindOptions = [
  { value: "all", label: "Any tool" },
  { value: "tools", label: "Services' tools" },
  { value: "gateway", label: "Toolgate's own" },
] as const;

const periodOptions = periodsInDays.map((value) => ({
  value,
  label: value === 1 ? "Last 24 hours" : `Last ${value} days`,
}));

interface LogFilterBarProps {
  filters: LogFilters;
  onChange: (change: Partial<LogFilters>) => void;
  /** Absent while no filter is set. */
  onClear?: () => void;
}

export function LogFilterBar({ filters, onChange, onClear }: LogFilterBarProps) {
  const services = useServiceChoices().map(({ name }) => ({ value: name, label: name }));
  const { may } = useViewer();
  return (
    <Toolbar>
      <FilterSelect
        label="Period"
        value={filters.days}
        options={periodOptions}
        onChange={(days) => onChange({ days })}
      />
      <FilterSelect
        label="Outcome"
        value={filters.outcome}
        options={outcomeOptions}
        onChange={(outcome) => onChange({ outcome })}
      />
      {may("members:Read") && (
        <MemberFilter
          label="Member"
          anyLabel="Any member"
          value={filters.member}
          onChange={(member) => onChange({ member })}
        />
      )}
      <FilterSelect
        label="Service"
        value={filters.service}
        options={[{ value: "", label: "Any service" }, ...services]}
        onChange={(service) => onChange({ service })}
      />

      <FilterSelect
        label="Kind of tool"
        value={filters.kind}
        options={kindOptions}
        onChange={(kind) => onChange({ kind })}
      />
      {filters.tool && (
        <Button
          aria-label={`Remove the filter ${filters.tool}`}
          className="max-w-full"
          onClick={() => onChange({ tool: "" })}
        >
          <code className="truncate text-xs">{filters.tool}</code>
          <X className="size-3.5 shrink-0" />
        </Button>
      )}
      {onClear && (
        <Button variant="ghost" onClick={onClear}>
          Clear
        </Button>
      )}
    </Toolbar>
  );
}
