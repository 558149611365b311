import type { Me } from "@/components/api/types";
import { logSearchInput, type LogFilters } from "@/components/logs/log-params";

export const recentDays = 7;

export function recentCallsInput(me: Me, service?: string) {
  return logSearchInput(me, { days: recentDays, service }, 10);
}

/** Each count is a view of the log, and links to it. */
export const callCounts: { label: string; filters: Partial<LogFilters> }[] = [
  { label: "Tool calls", filters: { kind: "tools", days: 1 } },
  { label: "Succeeded", filters: { kind: "tools", days: 1, outcome: "success" } },
  { label: "Refused", filters: { kind: "tools", days: 1, outcome: "refused" } },
  { label: "Failed", filters: { kind: "tools", days: 1, outcome: "failed" } },
];

export function callCountInput(me: Me, filters: Partial<LogFilters>) {
  return logSearchInput(me, filters, 1);
}
