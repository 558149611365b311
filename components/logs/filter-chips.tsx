"use client";

import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { LogRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { IconButton } from "@/components/ui/button";
import { ExactTime } from "@/components/ui/time";
import { hasExactPeriod, type LogFilterChange, type LogFilters } from "./log-params";
import { describeFilter, moreFilterEntries } from "./more-filters";

interface FilterChipsProps {
  filters: LogFilters;
  logs: LogRow[];
  onChange: (change: LogFilterChange) => void;
}

/** Every filter in force that the toolbar doesn't show. */
export function FilterChips({ filters, logs, onChange }: FilterChipsProps) {
  const t = useT();
  const { may } = useViewer();
  const chips: { label: string; value: ReactNode; removal: LogFilterChange }[] = [];
  if (hasExactPeriod(filters)) {
    const value = t.rich("{start} to {end}|period", {
      start: <Moment at={filters.from} />,
      end: <Moment at={filters.to} />,
    });
    chips.push({ label: t("Period"), value, removal: { from: null, to: null } });
  }
  if (filters.member && !may("members:Read"))
    chips.push({ label: t("Member"), value: logs[0]?.user_name ?? filters.member, removal: { member: null } });
  for (const [name, kind] of moreFilterEntries) {
    const value = String(filters[name] ?? "");
    // The widest scope narrows nothing.
    if (value && !(name === "scope" && value === "organization"))
      chips.push({ label: t(kind.label), value: describeFilter(t, kind, value, logs), removal: { [name]: null } });
  }
  if (chips.length === 0) return null;
  return (
    <ul aria-label={t("Filters in force")} className="flex flex-wrap gap-2">
      {chips.map(({ label, value, removal }) => (
        <li key={label} className="flex max-w-full items-center gap-1.5 rounded-md border bg-subtle pl-2.5">
          <span className="shrink-0 text-muted">{label}</span>
          <span className="min-w-0 py-1 wrap-anywhere">{value}</span>
          <IconButton icon={X} label={t("Remove the filter: {label}", { label })} onClick={() => onChange(removal)} />
        </li>
      ))}
    </ul>
  );
}

/** A link may hold anything here. The search says what is wrong with it. */
function Moment({ at }: { at: string }) {
  const isInstant = /^\d{4}-.*(Z|[+-]\d\d:\d\d)$/.test(at) && !Number.isNaN(Date.parse(at));
  return isInstant ? <ExactTime at={at} /> : at || "…";
}
