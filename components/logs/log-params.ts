import {
  createSerializer,
  parseAsBoolean,
  parseAsFloat,
  parseAsNumberLiteral,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageSize } from "@/components/api/paging";
import type { Me } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { categoryLabels, faultLabels } from "./labels";

const outcomeConditions = {
  all: {},
  success: { status: "success" },
  refused: { refused: true },
  let_through: { refused: false },
  failed: { status: "failed", refused: false },
  unknown: { status: "unknown" },
} as const;

const periodsInDays = [1, 7, 30, 90] as const;
export const periodOptions = (t: Translate) =>
  periodsInDays.map((value) => ({
    value,
    label: value === 1 ? t("Last 24 hours") : t("Last {days} days", { days: value }),
  }));

const text = parseAsString.withDefault("");
const oneOf = <Value extends string>(labels: Record<Value, unknown>) =>
  parseAsStringLiteral(Object.keys(labels) as Value[]);

export const logFilterParams = {
  days: parseAsNumberLiteral(periodsInDays).withDefault(7),
  /** ISO 8601, in place of `days`. The end is exclusive. */
  from: text,
  to: text,
  /** Without it, as much as the viewer may see. */
  scope: parseAsStringLiteral(["self", "organization"]),
  outcome: oneOf(outcomeConditions).withDefault("all"),
  kind: parseAsStringLiteral(["all", "tools", "gateway"]).withDefault("all"),
  member: text,
  service: text,
  tool: text,
  key: text,
  effect: parseAsStringLiteral(["read", "write"]),
  code: text,
  category: oneOf(categoryLabels),
  fault: oneOf(faultLabels),
  /** A row's `blocked_by`. */
  rule: text,
  session: text,
  connection: text,
  /** Of a workflow. */
  run: text,
  billing: parseAsStringLiteral(["billable", "non_billable"]),
  min_ms: parseAsFloat,
};

export const logParams = {
  ...logFilterParams,
  cursor: parseAsString.withOptions({ history: "push" }),
  live: parseAsBoolean.withDefault(true),
  peek: parseAsString,
};

export type LogFilters = inferParserType<typeof logFilterParams>;

/** Null takes a filter away. */
export type LogFilterChange = { [Name in keyof LogFilters]?: LogFilters[Name] | null };

/** Everyone's calls for those who may see them, else one's own. */
export function logScope(me: Me) {
  return me.actions.includes("analytics:Users") ? "organization" : "self";
}

export const hasExactPeriod = ({ from, to }: Partial<LogFilters>) => Boolean(from || to);

/** What the search and the export have in common. A link made for an admin shows a member their own part of it. */
export function logFilterInput(me: Me, filters: Partial<LogFilters>) {
  return {
    scope: filters.scope === "self" ? "self" : logScope(me),
    ...outcomeConditions[filters.outcome ?? "all"],
    kind: filters.kind,
    days: hasExactPeriod(filters) ? undefined : filters.days,
    start_time: filters.from || undefined,
    end_time: filters.to || undefined,
    user_id: filters.member || undefined,
    service: filters.service || undefined,
    tool_names: filters.tool ? [filters.tool] : undefined,
    key_id: filters.key || undefined,
    effect: filters.effect ?? undefined,
    error_code: filters.code || undefined,
    error_category: filters.category ?? undefined,
    fault: filters.fault ?? undefined,
    blocked_by: filters.rule || undefined,
    session_id: filters.session || undefined,
    connection_id: filters.connection || undefined,
    workflow_execution_id: filters.run || undefined,
    billing: filters.billing ?? undefined,
    min_duration_ms: filters.min_ms ?? undefined,
  } as const;
}

export function logSearchInput(me: Me, filters: Partial<LogFilters> & { cursor?: string | null }, limit = pageSize) {
  return { ...logFilterInput(me, filters), cursor: filters.cursor ?? undefined, limit };
}

export function logDetailInput(me: Me, logId: string) {
  return { log_id: logId, scope: logScope(me), include_related: true } as const;
}

export function logsHref(filters: Partial<LogFilters>): string {
  return createSerializer(logFilterParams)("/logs", filters);
}

/** How often a live list asks for its first page. */
export const livePollMs = 2000;
