import { z } from "zod";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { analyticsTool, headOf, requireLogScope, responseHead } from "./log-access";
import { Cursors, pagingFields } from "./log-cursor";
import { logFilters, type LogFilters } from "./log-filters";
import { describeWindow, openQuery, windowFields } from "./log-query";
import { describeRecords, logRow } from "./log-row";
import { recordAsOf } from "./usage/as-of";
import type { Position } from "./usage/find";
import type { Query } from "./usage/scan";

export const searchToolLogs = defineOperation({
  name: "search_tool_logs",
  description:
    "List calls and refusals, newest first, without their payloads. For one call's details, use get_tool_log; " +
    "for counts and durations, get_tool_usage.",
  route: "POST /analytics/logs/search",
  input: logFilters.extend(pagingFields),
  output: z.object({
    ...responseHead,
    logs: z.array(logRow),
    total_count: z.int(),
    next_cursor: z.string().nullable(),
    ...windowFields,
  }),
  ...analyticsTool,
  action: "analytics:Logs",
  annotations: reads,
  async run(context, { cursor, limit, ...filters }) {
    const { core, caller, origin, rows } = context;
    requireLogScope(caller, filters.scope);
    const cursors = new Cursors<{ asOf: number; total: number; after: Position }>(context, filters);
    const resumed = cursors.read(cursor);
    const query = await openQuery(context, filters, resumed?.asOf);
    const page = { query, take: limit + 1 };
    const { found, total } = resumed
      ? { found: await core.usage.ask(caller, "find", { ...page, after: resumed.after }), total: resumed.total }
      : await core.usage.ask(caller, "firstLogPage", page);
    const records = await recordsAt(context, found.slice(0, limit), query);
    const logs = await describeRecords(rows, records, filters.scope, origin.toolPrefix);
    const after = found.length > limit ? found[limit - 1] : undefined;
    return {
      ...headOf(`Showing ${logs.length} of ${total} matching execution logs, newest first.`),
      logs,
      total_count: total,
      next_cursor: after ? cursors.write({ asOf: query.asOf, total, after }) : null,
      ...(await describeWindow(context, query)),
    };
  },
});

async function recordsAt({ core }: OperationContext, positions: Position[], { asOf }: Query): Promise<CallRecord[]> {
  // The ids were found among the organization's. Named again, it would make SQLite walk that whole index.
  const records = await core.database.client.callRecord.findMany({
    where: { id: { in: positions.map(({ id }) => id) } },
  });
  const byId = new Map(records.map((record) => [record.id, recordAsOf(record, asOf)]));
  return positions.flatMap(({ id }) => byId.get(id) ?? []);
}

const [recordsInSearch, recordsInBatch] = [5000, 200];

/** Checks the filters at once. The batches then hold every matching record of one snapshot, newest first. */
export async function matchingRecords(context: OperationContext, filters: LogFilters) {
  const query = await openQuery(context, filters);
  async function* batches(): AsyncGenerator<CallRecord[]> {
    let after: Position | undefined;
    do {
      const found = await context.core.usage.ask(context.caller, "find", { query, take: recordsInSearch, after });
      for (let start = 0; start < found.length; start += recordsInBatch)
        yield await recordsAt(context, found.slice(start, start + recordsInBatch), query);
      after = found[recordsInSearch - 1];
    } while (after);
  }
  return batches();
}
