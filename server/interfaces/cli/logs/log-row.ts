import type { LogRow } from "@/server/core/analytics/log-row";
import type { InputOf } from "../gateway/gateway";

export type LogFilters = InputOf<"search_tool_logs">;

/** What a list shows of a call. */
export function briefly(row: LogRow, { scope }: LogFilters) {
  return {
    time: row.timestamp.replace(/\.\d+/, ""),
    tool: row.tool_name,
    outcome: row.error_code ?? row.status,
    ms: row.duration_ms === null ? null : Math.round(row.duration_ms),
    member: scope === "organization" ? row.user_name : undefined,
    log_id: row.log_id,
  };
}
