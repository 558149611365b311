import { ChevronRight } from "lucide-react";
import type { AccessRow } from "@/components/api/types";
import { EffectBadge, ToolName } from "@/components/services/service-labels";
import type { Column } from "@/components/ui/data-table";
import { formatCount } from "@/components/ui/format";
import { OverrideControl } from "./override-control";
import { describeRule, VerdictBadge } from "./verdict";

/** Without `editedUserId` the table is read-only. */
export function accessColumns(type: AccessRow["type"], editedUserId: string | undefined): Column<AccessRow>[] {
  const columns: Column<AccessRow>[] = [
    { header: type === "tool" ? "Tool" : "Service", cell: (row) => <Subject row={row} /> },
    { header: "Access", width: "w-36", show: "wide", cell: (row) => <VerdictBadge row={row} /> },
    { header: "Decided by", width: "w-48", show: "wide", muted: true, cell: (row) => describeRule(row.rule) },
  ];
  if (!editedUserId) return columns;
  return [
    ...columns,
    { header: "Override", width: "w-46", cell: (row) => <OverrideControl userId={editedUserId} row={row} /> },
  ];
}

function Subject({ row }: { row: AccessRow }) {
  return (
    <span className="block py-2 @3xl:py-1">
      {row.effect ? (
        <span className="flex items-center gap-2" title={row.description}>
          <ToolName name={row.name} />
          <span className="hidden @lg:contents">
            <EffectBadge effect={row.effect} />
          </span>
        </span>
      ) : (
        <span className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium wrap-anywhere whitespace-normal">{row.name}</span>
          <span className="flex items-center text-muted">
            {formatCount(row.tool_count ?? 0, "tool")}
            <ChevronRight className="size-3.5" />
          </span>
        </span>
      )}
      {/* Stands in for the two columns that a narrow table has no room for. */}
      <span className="mt-1 flex flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted @3xl:hidden">
        <VerdictBadge row={row} />
        {describeRule(row.rule)}
      </span>
    </span>
  );
}
