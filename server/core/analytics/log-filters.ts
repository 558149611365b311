import { z } from "zod";
import { errorKinds } from "@/server/platform/errors";
import { gatewayService } from "../catalog/logged-services";
import { idField, lineField, listedOnlyWith, serviceNameField } from "../operations/fields";
import { errorCategories, type ErrorCategory } from "./error-categories";
import { logScopeField } from "./log-access";
import { callStatuses } from "./log-row";
import { periodFields } from "./period";
import { maxToolNameLength, none, type Dimension } from "./usage/dimensions";
import type { Filter } from "./usage/select";

const codeField = lineField(100)
  .overwrite((code) => (code.toLowerCase() === none ? none : code.toUpperCase()))
  .refine((code) => code === none || code in errorKinds, "must be an error code, such as PERMISSION_DENIED, or none");

export const usageFilters = periodFields.extend({
  scope: logScopeField,
  service: serviceNameField.optional().describe(`The gateway's own tools are under "${gatewayService}".`),
  tool_names: z.array(lineField(maxToolNameLength)).max(20).default([]),
  billing: z.enum(["all", "billable", "non_billable"]).default("all"),
  refused: z.boolean().optional().describe("true: only calls that the gateway stopped. false: none of those."),
  kind: z
    .enum(["all", "tools", "gateway"])
    .default("all")
    .describe("Calls through execute_tool, or to the gateway's other tools."),
  user_id: idField.optional().register(listedOnlyWith, { action: "analytics:Users" }),
  key_id: idField.optional(),
  effect: z.enum(["read", "write", none]).optional(),
  refusal_code: codeField.optional(),
  error_code: codeField.optional(),
  error_category: z.enum([...(Object.keys(errorCategories) as ErrorCategory[]), none]).optional(),
  fault: z.enum(["caller", "upstream", "gateway", none]).optional(),
  rule: lineField(100).toLowerCase().optional(),
  blocked_by: z.string().max(2000).optional(),
  channel: z.enum(["mcp", "rest", "dashboard", "schedule"]).optional(),
});

export const logFilters = usageFilters.extend({
  status: z.enum(["all", ...callStatuses]).default("all"),
  connection_id: lineField(100).optional(),
  session_id: lineField(200).optional(),
  workflow_execution_id: lineField(100).toLowerCase().optional(),
  min_duration_ms: z.number().min(0).optional(),
});

export type LogFilters = z.output<typeof logFilters>;
/** Those of a usage query, or of a search. */
export type CallFilters = z.output<typeof usageFilters> & Partial<LogFilters>;

/** The argument that filters by each dimension. */
const argumentOf = {
  tool: "tool_names",
  service: "service",
  member: "user_id",
  key: "key_id",
  effect: "effect",
  refusal_code: "refusal_code",
  error_code: "error_code",
  error_category: "error_category",
  fault: "fault",
  rule: "rule",
  blocked_by: "blocked_by",
  channel: "channel",
  refused: "refused",
  connection: "connection_id",
  session: "session_id",
  workflow_run: "workflow_execution_id",
  kind: "kind",
  billing: "billing",
  status: "status",
} as const satisfies Partial<Record<Dimension, keyof LogFilters>>;

const takesAll = new Set(["kind", "billing", "status"]);

/** The arguments that narrow the calls down, apart from the period and the scope. */
export function narrowingArguments(filters: CallFilters): Partial<LogFilters> {
  const given = Object.values(argumentOf).map((name) => [name, filters[name]] as const);
  return Object.fromEntries(
    given.filter(([name, value]) => {
      if (Array.isArray(value)) return value.length > 0;
      return value !== undefined && value !== "" && !(value === "all" && takesAll.has(name));
    }),
  );
}

/** The argument that finds the calls with that label. */
export function argumentFor(dimension: keyof typeof argumentOf, label: string): Partial<LogFilters> {
  return { [argumentOf[dimension]]: dimension === "tool" ? [label] : label };
}

export function toFilter(filters: CallFilters, onlyMemberId?: string): Filter {
  const narrowing = narrowingArguments(filters);
  const conditions = Object.entries(argumentOf).flatMap(([dimension, name]): Filter["conditions"] =>
    name in narrowing ? [[dimension as Dimension, [narrowing[name]].flat().map(String)]] : [],
  );
  if (onlyMemberId) conditions.unshift(["member", [onlyMemberId]]);
  return { conditions, minDurationMs: filters.min_duration_ms };
}
