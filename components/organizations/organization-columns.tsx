import { Pencil } from "lucide-react";
import type { OrganizationRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { planTitles } from "@/components/plans/plan-names";
import { Badge } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { RelativeTime } from "@/components/ui/time";

function CallsThisMonth({ row: { calls_this_month: used, monthly_calls: limit } }: { row: OrganizationRow }) {
  const t = useT();
  return (
    <span className="inline-flex items-center gap-1">
      {limit !== null && used >= limit && <Badge tone="danger">{t("Used up")}</Badge>}
      {t.number(used)}
      {limit !== null && <span className="text-muted"> {t("of {limit}|inline", { limit: t.number(limit) })}</span>}
    </span>
  );
}

export const organizationColumns = (
  t: Translate,
  onChangePlan: (row: OrganizationRow) => void,
): Column<OrganizationRow>[] => [
  { header: t("Organization"), cell: (row) => <span className="font-medium">{row.name}</span> },
  {
    header: t("Plan"),
    width: "w-32",
    cell: (row) => (
      <span className="flex items-center justify-between">
        {planTitles[row.plan]}
        <IconButton
          icon={Pencil}
          label={t("Change the plan of {name}", { name: row.name })}
          onClick={() => onChangePlan(row)}
        />
      </span>
    ),
  },
  { header: t("Members"), width: "w-28", align: "right", show: "wide", cell: (row) => t.number(row.member_count) },
  {
    header: t("Calls this month"),
    width: "w-56",
    align: "right",
    show: "medium",
    cell: (row) => <CallsThisMonth row={row} />,
  },
  {
    header: t("Created"),
    width: "w-28",
    align: "right",
    show: "wide",
    muted: true,
    cell: (row) => <RelativeTime at={row.created_at} />,
  },
];
