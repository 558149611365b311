import type { LogRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { categoryLabels, describeBlocker, faultLabels, labelOf } from "./labels";
import type { LogFilters } from "./log-params";
import { describeErrorCode } from "./outcome";

export interface FilterKind {
  label: string;
  /** What to type, where that isn't a name. */
  placeholder?: string;
  /** For one with a fixed set of values. */
  choices?: Record<string, string>;
  /** A row's own value, to suggest. */
  of?: (log: LogRow) => string | null;
  describe?: (t: Translate, value: string, logs: LogRow[]) => string;
}

/** The filters that have no control in the toolbar. They are set in a dialog or by a link, and show as chips. */
export const moreFilters = {
  scope: { label: "Whose calls", choices: { self: "Mine", organization: "All that I may see" } },
  tool: { label: "Tool", of: (log) => log.tool_name },
  key: {
    label: "Key",
    placeholder: "Its ID",
    of: (log) => log.key_id,
    describe: (_t, id, logs) => logs.find(({ key_id }) => key_id === id)?.key_name ?? id,
  },
  effect: { label: "Effect", choices: { read: "Read", write: "Write" } },
  code: {
    label: "Error code",
    placeholder: "UPSTREAM_ERROR",
    of: (log) => log.error_code,
    describe: describeErrorCode,
  },
  category: { label: "Error category", choices: categoryLabels },
  fault: { label: "Fault", choices: faultLabels },
  rule: { label: "Blocked by", placeholder: "pause:writes", of: (log) => log.blocked_by, describe: describeBlocker },
  session: { label: "Session", of: (log) => log.session_id },
  connection: { label: "Connection", placeholder: "Its ID", of: (log) => log.connection_id },
  run: { label: "Workflow run", placeholder: "Its ID", of: (log) => log.workflow_execution_id },
  billing: { label: "Billing", choices: { billable: "Billable", non_billable: "Not billable" } },
  min_ms: { label: "Took at least", describe: (t, ms) => t.duration(Number(ms)) },
} satisfies Partial<Record<keyof LogFilters, FilterKind>>;

export const moreFilterEntries = Object.entries(moreFilters) as [keyof typeof moreFilters, FilterKind][];

export function describeFilter(t: Translate, { choices, describe }: FilterKind, value: string, logs: LogRow[]): string {
  return choices ? labelOf(choices, value) : (describe?.(t, value, logs) ?? value);
}
