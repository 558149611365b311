import { z } from "zod";
import type { Span } from "@/server/platform/database/stale-spans";
import { dayMs } from "@/server/platform/limits";
import { defineOperation, reads } from "../operations/operation";
import { namesOf } from "./group-names";
import { argumentFor, usageFilters, type LogFilters } from "./log-filters";
import { describePeriod, describeWindow, openQuery, periodShape, windowFields } from "./log-query";
import { timezoneField } from "./timezone-field";
import { none } from "./usage/dimensions";
import type { Grouped } from "./usage/group";
import type { OutputOf } from "./usage/jobs";
import type { Figures } from "./usage/tally";

const counts = z.object({
  count: z.int(),
  success: z.int(),
  failed: z.int().describe("Without the refused."),
  refused: z.int(),
  unknown: z.int(),
});

const figures = counts.extend({ billable: z.int(), p50_ms: z.number().nullable(), p95_ms: z.number().nullable() });
const series = z.array(figures.extend(periodShape.shape));
const intervalField = z.enum(["hour", "day"]);

const ranking = z.array(
  counts.extend({
    key: z.string(),
    label: z.string(),
    previous_count: z.int(),
    filters: z
      .custom<Partial<LogFilters>>()
      .meta({ type: "object" })
      .describe("Add these to the query's own, and search_tool_logs lists this row's calls."),
  }),
);

export const getOverview = defineOperation({
  name: "get_overview",
  description:
    "Calls over time, their durations, and the top tools, services, members, errors and blocking rules, " +
    "each beside the period before.",
  route: "POST /analytics/overview",
  input: usageFilters.extend({
    timezone: timezoneField,
    interval: intervalField.optional().describe("Default: hours for up to two days, else days."),
    top: z.int().min(1).max(100).default(10).describe("Rows in each ranking."),
  }),
  output: z.object({
    ...windowFields,
    previous_period: periodShape,
    timezone: z.string(),
    interval: intervalField,
    totals: figures,
    previous_totals: figures,
    series,
    previous_series: series,
    tools: ranking,
    services: ranking,
    members: ranking,
    error_categories: ranking.describe("Of calls that ran and failed."),
    faults: ranking.describe("Of calls that ran and failed."),
    blocked: ranking.describe("Refusals by their rule, or by their code where no rule refused."),
  }),
  scope: null,
  feature: "analytics",
  action: "analytics:Overview",
  annotations: reads,
  async run(context, { timezone, top, interval: chosenInterval, ...filters }) {
    const query = await openQuery(context, filters);
    const lengthMs = query.to - query.from;
    const previous = { from: query.from - lengthMs, to: query.from };
    const interval = chosenInterval ?? (lengthMs <= 2 * dayMs ? "hour" : "day");
    const time = { interval, timezone };
    const found = await context.core.usage.ask(context.caller, "overview", { query, previous, time, top });
    const names = await namesOf(
      context.rows,
      "member",
      found.members.map(({ key }) => key),
    );
    const failures = { status: "failed", refused: false } as const;
    return {
      ...(await describeWindow(context, query, previous.from)),
      previous_period: describePeriod(previous),
      ...time,
      totals: figuresOf(found.now.total),
      previous_totals: figuresOf(found.before.total),
      series: seriesOf(found.now),
      previous_series: seriesOf(found.before),
      tools: rowsOf(found.tools, (key) => argumentFor("tool", key)),
      services: rowsOf(found.services, (key) => argumentFor("service", key)),
      members: rowsOf(found.members, (key) => argumentFor("member", key), names),
      error_categories: rowsOf(found.categories, (key) => ({ ...failures, ...argumentFor("error_category", key) })),
      faults: rowsOf(found.faults, (key) => ({ ...failures, ...argumentFor("fault", key) })),
      blocked: rowsOf(found.blockers, (key) =>
        key.includes(":") ? { refused: true, blocked_by: key } : { refused: true, blocked_by: none, refusal_code: key },
      ),
    };
  },
});

function figuresOf({ errors: _errors, durations, ...counted }: Figures) {
  return { ...counted, p50_ms: durations?.p50 ?? null, p95_ms: durations?.p95 ?? null };
}

function seriesOf({ groups }: Grouped) {
  return groups.map(({ key: _key, span, ...counted }) => ({ ...describePeriod(span as Span), ...figuresOf(counted) }));
}

function rowsOf(
  ranked: OutputOf<"overview">["tools"],
  filtersOf: (key: string) => Partial<LogFilters>,
  names?: Map<string, string>,
) {
  return ranked.map(({ key, previousCount, ...counted }) => ({
    key,
    label: names?.get(key) ?? key,
    ...counted,
    previous_count: previousCount,
    filters: filtersOf(key),
  }));
}
