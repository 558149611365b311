import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Span } from "@/server/platform/database/stale-spans";
import { ToolgateError } from "@/server/platform/errors";
import { catalogOf } from "../catalog/lookup";
import { gatewayService, unknownService } from "../catalog/logged-services";
import type { OperationContext } from "../operations/operation";
import { prunedBefore } from "../retention/marks";
import { requireLogScope } from "./log-access";
import { toFilter, type CallFilters } from "./log-filters";
import { periodOf } from "./period";
import type { Query } from "./usage/scan";

/** Checks a query's scope, period and service. A later page gives the `asOf` of the first. */
export async function openQuery(context: OperationContext, filters: CallFilters, resumedAsOf?: number): Promise<Query> {
  const { memberId } = requireLogScope(context.caller, filters.scope);
  const asOf = resumedAsOf ?? (await closeWindow(context));
  const { start, end } = periodOf(filters, asOf);
  if (filters.service && resumedAsOf === undefined) await requireLoggedService(context, filters.service, asOf);
  return { from: start.getTime(), to: end.getTime(), asOf, filter: toFilter(filters, memberId) };
}

/** An instant by which every call answered so far has ended, and before which this read did not start. */
async function closeWindow({ core, trace }: OperationContext): Promise<number> {
  // Starts are stored in whole milliseconds, so a call can seem to have ended up to one before it did.
  const asOf = Date.now() + 1;
  for (let waits = 0; waits < 3 && Date.now() <= asOf; waits++) await sleep(1);
  trace?.restart();
  await core.records.catchUp();
  return asOf;
}

/** A mistyped name would otherwise look like a service that nobody called. A deleted service's calls stay findable. */
async function requireLoggedService(context: OperationContext, service: string, asOf: number): Promise<void> {
  if (service === gatewayService || service === unknownService || (await catalogOf(context)).services.has(service))
    return;
  const query: Query = { from: 0, to: asOf, asOf, filter: { conditions: [["service", [service]]] } };
  if ((await context.core.usage.ask(context.caller, "find", { query, take: 1 })).length > 0) return;
  throw new ToolgateError(
    "INVALID_SERVICE",
    `No service is or was named \`${service}\`. Call list_services for the names.`,
  );
}

export const periodShape = z.object({ start_time: z.string(), end_time: z.string() });

export const describePeriod = ({ from, to }: Span) => ({
  start_time: new Date(from).toISOString(),
  end_time: new Date(to).toISOString(),
});

export const windowFields = {
  period: periodShape,
  as_of: z.string(),
  complete: z.literal(true).describe("Every stored call of the period was read."),
  read_consistency: z.literal("snapshot"),
  coverage: z.object({
    retention: z.enum(["unknown", "pruned"]).describe("pruned: retention has deleted records of this period."),
    instrumentation: z.literal("unknown"),
    pruned_before: z.string().nullable(),
  }),
  warnings: z.array(z.string()),
};

/** `readFromMs` is for an answer that also covers an earlier period. */
export async function describeWindow({ rows }: OperationContext, query: Query, readFromMs = query.from) {
  const pruned = await prunedBefore(rows);
  const isPruned = pruned !== null && pruned.getTime() > readFromMs;
  return {
    period: describePeriod(query),
    as_of: new Date(query.asOf).toISOString(),
    complete: true as const,
    read_consistency: "snapshot" as const,
    coverage: {
      retention: isPruned ? ("pruned" as const) : ("unknown" as const),
      instrumentation: "unknown" as const,
      pruned_before: pruned?.toISOString() ?? null,
    },
    warnings: isPruned ? [`Retention has deleted the calls from before ${pruned.toISOString()}.`] : [],
  };
}
