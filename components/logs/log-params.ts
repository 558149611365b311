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
import { categoryLabels, faultLabels } from "./labels";

const outcomeConditions = {
  all: {},
  success: { status: "success" },
  refused: { refused: true },
  failed: { status: "failed", refused: false },
  unknown: { status: "unknown" },
} as const;

export const periodsInDays = [1, 7, 30, 90] as const;

export const logFilterParams = {
  outcome: parseAsStringLiteral(["all", "success", "refused", "failed", "unknown"]).withDefault("all"),
  kind: parseAsStringLiteral(["all", "tools", "gateway"]).withDefault("all"),
  days: parseAsNumberLiteral(periodsInDays).withDefault(7),
  member: parseAsString.withDefault(""),
  service: parseAsString.withDefault(""),
  tool: parseAsString.withDefault(""),
  /** ISO 8601, in place of `days`. The end is exclusive. */
  from: parseAsString.withDefault(""),
  to: parseAsString.withDefault(""),
  /** Without it, as much as the viewer may see. */
  scope: parseAsStringLiteral(["self", "organization"]),
  key: parseAsString.withDefault(""),
  effect: parseAsStringLiteral(["read", "write"]),
  code: parseAsString.withDefault(""),
  category: parseAsStringLiteral(Object.keys(categoryLabels) as (keyof typeof categoryLabels)[]),
  fault: parseAsStringLiteral(Object.keys(faultLabels) as (keyof typeof faultLabels)[]),
  /** A row's `blocked_by`. */
  rule: parseAsString.withDefault(""),
  session: parseAsString.withDefault(""),
  connection: parseAsString.withDefault(""),
  min_ms: parseAsFloat,
};

export const logParams = {
  ...logFilterParams,
  cursor: parseAsString.withOptions({ history: "push" }),
  live: parseAsBoolean.withDefault(true),
  peek: parseAsString,
};

export type LogFilters = inferParserType<typeof logFilterParams>;

/** Everyone's calls for those who may see them, else one's own. */
export function logScope(me: Me) {
  return me.actions.includes("analytics:Users") ? "organization" : "self";
}

export function logSearchInput(me: Me, filters: Partial<LogFilters> & { cursor?: string | null }, limit = pageSize) {
  return {
    scope: logScope(me),
    ...outcomeConditions[filters.outcome ?? "all"],
    kind: filters.kind,
    days: filters.days,
    user_id: filters.member || undefined,
    service: filters.service || undefined,
    tool_names: filters.tool ? [filters.tool] : undefined,
    cursor: filters.cursor ?? undefined,
    limit,
  } as const;
}

export function logDetailInput(me: Me, logId: string) {
  return { log_id: logId, scope: logScope(me) } as const;
}

export function logsHref(filters: Partial<LogFilters>): string {
  return createSerializer(logFilterParams)("/logs", filters);
}

/** How often a live list asks for its first page. */
export const livePollMs = 2000;
