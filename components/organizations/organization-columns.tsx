import { Pencil } from "lucide-react";
import type { OrganizationRow } from "@/components/api/types";
import { planTitles } from "@/components/plans/plan-names";
import { Badge } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { formatNumber } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/time";

function CallsThisMonth({ row: { calls_this_month: used, monthly_calls: limit } }: { row: OrganizationRow }) {
  return (
    <span className="inline-flex items-center gap-1">
      {limit !== null && used >= limit && <Badge tone="danger">Spent</Badge>}
      {formatNumber(used)}
      {limit !== null && <span className="text-muted"> of {formatNumber(limit)}</span>}
    </span>
  );
}

export const organizationColumns = (onChangePlan: (row: OrganizationRow) => void): Column<OrganizationRow>[] => [
  { header: "Organization", cell: (row) => <span className="font-medium">{row.name}</span> },
  {
    header: "Plan",
    width: "w-32",
    cell: (row) => (
      <span className="flex items-center justify-between">
        {planTitles[row.plan]}
        <IconButton icon={Pencil} label={`Change the plan of ${row.name}`} onClick={() => onChangePlan(row)} />
      </span>
    ),
  },
  { header: "Members", width: "w-28", align: "right", show: "wide", cell: (row) => formatNumber(row.member_count) },
  {
    header: "Calls this month",
    width: "w-56",
    align: "right",
    show: "medium",
    cell: (row) => <CallsThisMonth row={row} />,
  },
  {
    header: "Created",
    width: "w-28",
    align: "right",
    show: "wide",
    muted: true,
    cell: (row) => <RelativeTime at={row.created_at} />,
  },
];
