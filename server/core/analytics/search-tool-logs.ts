import { z } from "zod";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { catalogOf } from "../catalog/lookup";
import { gatewayService, unknownService } from "../catalog/service-names";
import { idField, lineField, serviceNameField } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { analyticsTool, headOf, logScopeField, requireLogScope, responseHead } from "./log-access";
import { readCursor, writeCursor, type Snapshot } from "./log-cursor";
import { callStatuses, describeRecords, logRow } from "./log-row";
import { periodFields, periodOf } from "./period";

const input = periodFields.extend({
  scope: logScopeField,
  service: serviceNameField.optional(),
  tool_names: z.array(lineField(256)).max(20).default([]),
  status: z.enum(["all", ...callStatuses]).default("all"),
  refused: z.boolean().optional().describe("true: only calls that the gateway stopped. false: none of those."),
  kind: z
    .enum(["all", "tools", "gateway"])
    .default("all")
    .describe("Calls through execute_tool, or to the gateway's other tools."),
  billing: z.enum(["all", "billable", "non_billable"]).default("all"),
  user_id: idField.optional(),
  connection_id: lineField(100).optional(),
  session_id: lineField(200).optional(),
  limit: z.int().min(1).max(100).default(20),
  cursor: z.string().max(1000).optional().describe("next_cursor of the page before, with the same parameters."),
});

type Filters = Omit<z.output<typeof input>, "cursor" | "limit">;

export const searchToolLogs = defineOperation({
  name: "search_tool_logs",
  description:
    "List calls and refusals, newest first, without their payloads. For one call's details, use get_tool_log.",
  route: "POST /analytics/logs/search",
  input,
  output: z.object({
    ...responseHead,
    logs: z.array(logRow),
    total_count: z.int(),
    period: z.object({ start_time: z.string(), end_time: z.string() }),
    as_of: z.string(),
    next_cursor: z.string().nullable(),
    complete: z.literal(true),
  }),
  ...analyticsTool,
  action: "analytics:Logs",
  annotations: reads,
  async run(context, { cursor, limit, ...filters }) {
    const { core, caller, rows } = context;
    const query = JSON.stringify([caller.member.id, filters]);
    const resumed = cursor ? readCursor(core.keyring, query, cursor) : undefined;
    // The period's end is exclusive, and a call can start and finish within this very millisecond.
    const asOf = resumed?.asOf ?? Date.now() + 1;
    const { start, end } = periodOf(filters, asOf);
    const where = { AND: [{ startedAt: { gte: start, lt: end } }, ...(await conditionsOf(context, filters))] };

    const found = await rows.callRecord.findMany({
      where: { ...where, ...olderThan(resumed?.after) },
      orderBy: [{ startedAt: "desc" }, { id: "desc" }],
      take: limit + 1,
    });
    const last = found.length > limit ? found[limit - 1] : undefined;
    const total = resumed?.total ?? (last ? await rows.callRecord.count({ where }) : found.length);
    const logs = await describeRecords(rows, found.slice(0, limit), filters.scope);
    const after = last && { startedAt: last.startedAt.getTime(), id: last.id };
    return {
      ...headOf(`${logs.length} of ${total} matching calls, newest first.`),
      logs,
      total_count: total,
      period: { start_time: start.toISOString(), end_time: end.toISOString() },
      as_of: new Date(asOf).toISOString(),
      next_cursor: after ? writeCursor(core.keyring, query, { asOf, total, after }) : null,
      complete: true as const,
    };
  },
});

function olderThan(after: Snapshot["after"]): Prisma.CallRecordWhereInput {
  if (!after) return {};
  const startedAt = new Date(after.startedAt);
  return { startedAt: { lte: startedAt }, OR: [{ startedAt: { lt: startedAt } }, { id: { lt: after.id } }] };
}

const kinds: Record<Filters["kind"], Prisma.CallRecordWhereInput> = {
  all: {},
  gateway: { service: gatewayService },
  tools: { OR: [{ service: null }, { service: { not: gatewayService } }] },
};

async function conditionsOf(context: OperationContext, filters: Filters): Promise<Prisma.CallRecordWhereInput[]> {
  const visible = requireLogScope(context.caller, filters.scope);
  const { service, tool_names, status, billing } = filters;
  if (service) await requireLoggedService(context, service);
  return [
    visible,
    kinds[filters.kind],
    {
      service: service === unknownService ? null : service || undefined,
      toolName: tool_names.length > 0 ? { in: tool_names } : undefined,
      status: status === "all" ? undefined : status,
      refused: filters.refused,
      billable: billing === "all" ? undefined : billing === "billable",
      memberId: filters.user_id,
      connectionId: filters.connection_id || undefined,
      sessionId: filters.session_id || undefined,
    },
  ];
}

/** A mistyped name would otherwise look like a service that nobody called. A deleted service's calls stay findable. */
async function requireLoggedService(context: OperationContext, service: string): Promise<void> {
  if (service === gatewayService || service === unknownService || (await catalogOf(context)).services.has(service))
    return;
  if (await context.rows.callRecord.findFirst({ where: { service }, select: { id: true } })) return;
  throw new ToolgateError(
    "INVALID_SERVICE",
    `No service is or was named \`${service}\`. Call list_services for the names.`,
  );
}
