"use client";

import type { LogRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { ToolName } from "@/components/services/service-labels";
import type { Column, DataTableProps } from "@/components/ui/data-table";
import { PeekTable } from "@/components/ui/peek-table";
import { RelativeTime } from "@/components/ui/time";
import { LogPeek, LogPeekTitle } from "./log-peek";
import { describeErrorCode, OutcomeBadge } from "./outcome";

const columns = (t: Translate): Column<LogRow>[] => [
  {
    header: t("Tool"),
    width: "@3xl:w-1/3",
    cell: (log) => (
      <>
        <ToolName name={log.tool_name} />
        <span className="block truncate text-xs text-muted @md:hidden">{log.user_name}</span>
      </>
    ),
  },
  { header: t("Outcome"), width: "w-26", cell: (log) => <OutcomeBadge log={log} /> },
  {
    header: t("Reason"),
    show: "wide",
    muted: true,
    cell: (log) => log.error_code && describeErrorCode(t, log.error_code),
  },
  {
    header: t("Member"),
    width: "w-28 @3xl:w-auto",
    show: "medium",
    muted: true,
    cell: (log) => log.user_name ?? t("Removed member"),
  },
  {
    header: t("Duration"),
    width: "w-24",
    show: "wide",
    align: "right",
    muted: true,
    cell: (log) => log.duration_ms !== null && t.duration(log.duration_ms),
  },
  { header: t("When"), width: "w-21", align: "right", muted: true, cell: (log) => <RelativeTime at={log.timestamp} /> },
];

type LogTableProps = { logs: LogRow[] } & Pick<DataTableProps<LogRow>, "empty" | "footer" | "selection">;

export function LogTable({ logs, ...table }: LogTableProps) {
  const t = useT();
  return (
    <PeekTable
      label={t("Calls")}
      rows={logs}
      rowId={(log) => log.log_id}
      columns={columns(t)}
      {...table}
      peekLabel={t("Call details")}
      peek={(id, row) => ({ title: <LogPeekTitle id={id} row={row} />, content: <LogPeek id={id} row={row} /> })}
    />
  );
}
