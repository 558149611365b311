"use client";

import { useQueryStates } from "nuqs";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { GroupFilter } from "@/components/pickers/picker-filters";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { memberStatuses, roleLabels } from "./member-labels";
import { memberListParams, roles } from "./member-params";

const kindOptions = (t: Translate) =>
  [
    { value: "any", label: t("Any kind") },
    { value: "person", label: t("People") },
    { value: "agent", label: t("Agents") },
  ] as const;

const roleOptions = (t: Translate) => [
  { value: "any" as const, label: t("Any role") },
  ...roles.map((value) => ({ value, label: t(roleLabels[value]) })),
];

const statusOptions = (t: Translate) => [
  { value: "any" as const, label: t("Any status") },
  ...(["active", "invited", "suspended"] as const).map((value) => ({ value, label: t(memberStatuses[value].label) })),
];

export function MemberFilterBar() {
  const t = useT();
  const [params, setParams] = useQueryStates(memberListParams);
  const filter = (change: Partial<typeof params>) => void setParams({ ...change, page: null }, { history: "replace" });
  return (
    <Toolbar>
      <SearchInput label={t("Search by name or email")} value={params.q} onChange={(q) => filter({ q })} />
      <FilterSelect
        label={t("Kind")}
        value={params.kind}
        options={kindOptions(t)}
        onChange={(kind) => filter({ kind })}
      />
      <FilterSelect
        label={t("Role")}
        value={params.role}
        options={roleOptions(t)}
        onChange={(role) => filter({ role })}
      />
      <FilterSelect
        label={t("Status")}
        value={params.status}
        options={statusOptions(t)}
        onChange={(status) => filter({ status })}
      />
      <GroupFilter
        label={t("Group")}
        anyLabel={t("Any group")}
        value={params.group}
        onChange={(group) => filter({ group })}
      />
    </Toolbar>
  );
}
