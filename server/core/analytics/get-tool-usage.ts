import { z } from "zod";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { errorCategories, type ErrorCategory } from "./error-categories";
import { namesOf } from "./group-names";
import { analyticsTool, headOf, requireLogScope, responseHead } from "./log-access";
import { cursorExpired, Cursors, pagingFields, snapshotLifetimeMs } from "./log-cursor";
import { argumentFor, narrowingArguments, usageFilters, type LogFilters } from "./log-filters";
import { describePeriod, describeWindow, openQuery, windowFields } from "./log-query";
import { timezoneField } from "./timezone-field";
import type { Grouping } from "./usage/group";
import type { Query } from "./usage/scan";
import type { Figures } from "./usage/tally";

const groupings = [
  ...["tool", "service", "day", "member", "key", "effect", "refusal_code"],
  ...["error_code", "error_category", "fault", "rule", "blocked_by", "channel"],
] as const;

const counts = z.object({
  count: z.int(),
  success: z.int(),
  failed: z.int(),
  unknown: z.int().describe("Still running, or cut off."),
  refused: z.int().describe("Those of the failed that the gateway stopped."),
  billable: z.int(),
  non_billable: z.int(),
});

const milliseconds = z.number().nullable();

const statistics = z.object({
  duration_ms: z.object({
    sample_count: z.int(),
    missing_count: z.int(),
    average: milliseconds,
    min: milliseconds,
    max: milliseconds,
    p50: milliseconds,
    p95: milliseconds,
    percentile_method: z.literal("nearest_rank"),
  }),
  errors: z.record(z.enum(Object.keys(errorCategories) as ErrorCategory[]), z.int()),
});

const logsQuery = z.object({ tool: z.string(), arguments: z.record(z.string(), z.unknown()) });

interface Resumed {
  asOf: number;
  snapshotId: string;
  offset: number;
}

export const getToolUsage = defineOperation({
  name: "get_tool_usage",
  description:
    "Count calls, failures and durations, in total and by group, the largest group first. " +
    "Each row's logs_query lists its calls through search_tool_logs.",
  route: "POST /analytics/usage",
  input: usageFilters.extend({ group_by: z.enum(groupings).default("tool"), timezone: timezoneField, ...pagingFields }),
  output: z.object({
    ...responseHead,
    group_by: z.enum(groupings),
    timezone: z.string(),
    totals: counts,
    statistics,
    rows: z.array(
      counts.extend({
        key: z.string(),
        name: z.string().optional().describe("Of a member or a key that still exists."),
        statistics,
        logs_query: logsQuery,
      }),
    ),
    total_groups: z.int(),
    next_steps: z.array(logsQuery.extend({ reason: z.string() })),
    next_cursor: z.string().nullable(),
    ...windowFields,
  }),
  ...analyticsTool,
  action: "analytics:Overview",
  annotations: reads,
  async run(context, { cursor, limit, ...parameters }) {
    const { group_by, timezone, scope } = parameters;
    requireLogScope(context.caller, scope);
    const cursors = new Cursors<Resumed>(context, parameters);
    const resumed = cursors.read(cursor);
    const query = await openQuery(context, parameters, resumed?.asOf);
    const by = group_by === "day" ? { interval: group_by, timezone } : group_by;
    const { total, groups, groupCount, snapshotId } = await (resumed
      ? readLaterPage(context, resumed, limit)
      : readFirstPage(context, query, by, limit));

    const search = (more: Partial<LogFilters>) => ({
      tool: `${context.origin.toolPrefix ?? ""}search_tool_logs`,
      arguments: {
        scope,
        billing: parameters.billing,
        ...describePeriod(query),
        ...narrowingArguments(parameters),
        ...more,
      },
    });
    const names = await namesOf(
      context.rows,
      group_by,
      groups.map(({ key }) => key),
    );
    const rows = groups.map(({ key, span = query, ...figures }) => ({
      key,
      name: names.get(key),
      ...countsOf(figures),
      statistics: statisticsOf(figures),
      logs_query: search(group_by === "day" ? describePeriod(span) : argumentFor(group_by, key)),
    }));
    const totals = countsOf(total);
    const offset = (resumed?.offset ?? 0) + rows.length;
    return {
      ...headOf(
        `${totals.count} matching calls: ${totals.success} succeeded, ${totals.failed} failed, ${totals.unknown} unknown. ` +
          `Showing ${rows.length} of ${groupCount} groups by ${group_by}, the largest first.`,
      ),
      group_by,
      timezone,
      totals,
      statistics: statisticsOf(total),
      rows,
      total_groups: groupCount,
      next_steps: totals.failed > 0 ? [{ reason: "List the failed calls.", ...search({ status: "failed" }) }] : [],
      next_cursor: snapshotId && offset < groupCount ? cursors.write({ asOf: query.asOf, snapshotId, offset }) : null,
      ...(await describeWindow(context, query)),
    };
  },
});

async function readFirstPage({ core, caller }: OperationContext, query: Query, by: Grouping["by"], limit: number) {
  const { snapshot, ...page } = await core.usage.ask(caller, "firstUsagePage", { query, by, limit });
  const expiresMs = query.asOf + snapshotLifetimeMs;
  return {
    ...page,
    snapshotId: snapshot && (await core.usage.keepSnapshot(caller.organization.id, snapshot, expiresMs)),
  };
}

async function readLaterPage({ core, caller }: OperationContext, { snapshotId, offset }: Resumed, limit: number) {
  const page = await core.usage.ask(caller, "laterUsagePage", { id: snapshotId, offset, limit });
  if (!page) throw cursorExpired();
  return { ...page, snapshotId };
}

function countsOf({ count, success, failed, refused, unknown, billable }: Figures): z.output<typeof counts> {
  return { count, success, failed: failed + refused, unknown, refused, billable, non_billable: count - billable };
}

const noDurations = { count: 0, average: null, min: null, max: null, p50: null, p95: null };

function statisticsOf({ count, durations, errors }: Figures): z.output<typeof statistics> {
  const { count: sample_count, ...values } = durations ?? noDurations;
  return {
    duration_ms: { sample_count, missing_count: count - sample_count, ...values, percentile_method: "nearest_rank" },
    errors,
  };
}
