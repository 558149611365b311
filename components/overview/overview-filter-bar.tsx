"use client";

import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { logFilterInput, periodOptions } from "@/components/logs/log-params";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { ServiceFilter } from "@/components/services/service-filter";
import { useViewer } from "@/components/shell/viewer";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import type { OverviewFilters } from "./overview-params";
import { useKnownZones } from "./own-zone";

const scopeOptions = (t: Translate) =>
  [
    { value: "organization", label: t("Everyone's calls") },
    { value: "self", label: t("Your calls") },
  ] as const;

interface FilterBarProps {
  filters: OverviewFilters;
  ownZone: string;
  onChange: (change: Partial<OverviewFilters>) => void;
}

export function OverviewFilterBar({ filters, ownZone, onChange }: FilterBarProps) {
  const t = useT();
  const { me, may } = useViewer();
  const zones = [...new Set([ownZone, "UTC", ...useKnownZones()])];
  const { scope } = logFilterInput(me, filters);
  return (
    <Toolbar>
      <FilterSelect
        label={t("Period")}
        value={filters.days}
        options={periodOptions(t)}
        onChange={(days) => onChange({ days })}
      />
      {may("analytics:Users") && (
        <FilterSelect
          label={t("Whose calls")}
          value={scope}
          options={scopeOptions(t)}
          onChange={(chosen) => onChange({ scope: chosen === "self" ? chosen : null, member: "" })}
        />
      )}
      {scope === "organization" && may("members:Read") && (
        <MemberFilter
          label={t("Member")}
          anyLabel={t("Any member")}
          value={filters.member}
          onChange={(member) => onChange({ member })}
        />
      )}
      <ServiceFilter value={filters.service} onChange={(service) => onChange({ service })} />
      <FilterSelect
        label={t("Time zone")}
        value={filters.zone ?? ownZone}
        options={zones.map((zone) => ({ value: zone, label: zone.replaceAll("_", " ") }))}
        onChange={(zone) => onChange({ zone: zone === ownZone ? null : zone })}
      />
    </Toolbar>
  );
}
