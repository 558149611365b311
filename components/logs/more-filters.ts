import type { LogRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { categoryLabels, describeBlocker, faultLabels, labelOf } from "./labels";
import type { LogFilters } from "./log-params";
import { describeErrorCode } from "./outcome";

export interface FilterKind {
  label: Message;
  /** What to type, where that isn't a name. */
  placeholder?: Message;
  /** Stands in for a placeholder, and is the same in every language. */
  example?: string;
  /** For one with a fixed set of values. */
  choices?: Record<string, Message>;
  /** A row's own value, to suggest. */
  of?: (log: LogRow) => string | null;
  describe?: (t: Translate, value: string, logs: LogRow[]) => string;
}

/** The filters that have no control in the toolbar. They are set in a dialog or by a link, and show as chips. */
export const moreFilters = {
  scope: { label: msg("Whose calls"), choices: { self: msg("Mine|calls"), organization: msg("All that I may see") } },
  tool: { label: msg("Tool"), of: (log) => log.tool_name },
  key: {
    label: msg("Key"),
    placeholder: msg("Its ID"),
    of: (log) => log.key_id,
    describe: (_t, id, logs) => logs.find(({ key_id }) => key_id === id)?.key_name ?? id,
  },
  effect: { label: msg("Effect"), choices: { read: msg("Read"), write: msg("Write") } },
  code: {
    label: msg("Error code"),
    example: "UPSTREAM_ERROR",
    of: (log) => log.error_code,
    describe: describeErrorCode,
  },
  category: { label: msg("Error category"), choices: categoryLabels },
  fault: { label: msg("Fault"), choices: faultLabels },
  rule: { label: msg("Blocked by"), example: "pause:writes", of: (log) => log.blocked_by, describe: describeBlocker },
  session: { label: msg("Session"), of: (log) => log.session_id },
  connection: { label: msg("Connection"), placeholder: msg("Its ID"), of: (log) => log.connection_id },
  run: { label: msg("Workflow run"), placeholder: msg("Its ID"), of: (log) => log.workflow_execution_id },
  billing: { label: msg("Billing"), choices: { billable: msg("Billable"), non_billable: msg("Not billable") } },
  min_ms: { label: msg("Took at least"), describe: (t, ms) => t.duration(Number(ms)) },
} satisfies Partial<Record<keyof LogFilters, FilterKind>>;

export const moreFilterEntries = Object.entries(moreFilters) as [keyof typeof moreFilters, FilterKind][];

export function describeFilter(t: Translate, { choices, describe }: FilterKind, value: string, logs: LogRow[]): string {
  return choices ? labelOf(t, choices, value) : (describe?.(t, value, logs) ?? value);
}
