import { z } from "zod";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { requireAction } from "../access/actions";
import { accessDenied, keyCovers } from "../access/tool-access";
import { unknownService } from "../catalog/service-names";
import { idField } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { analyticsTool, headOf, logScopeField, requireLogScope, responseHead } from "./log-access";
import { describeRecords, logRow, roundMs } from "./log-row";

const payloadField = z.object({
  state: z.enum(["available", "size_limit", "not_stored"]),
  value: z.custom<Json>().optional().describe("With secrets masked."),
});

export const getToolLog = defineOperation({
  name: "get_tool_log",
  description: "Read one call from the log, with its timings and, if you may, its stored request and response.",
  route: "POST /analytics/logs/detail",
  input: z.strictObject({
    log_id: idField.describe("From search_tool_logs, or a call's execution_id."),
    scope: logScopeField,
    include_payload: z.boolean().default(false),
  }),
  output: z.object({
    ...responseHead,
    log: logRow,
    timings: z.object({ total_ms: z.number().nullable(), upstream_ms: z.number().nullable() }),
    payload: z.object({ request: payloadField, response: payloadField }).optional(),
  }),
  ...analyticsTool,
  action: "analytics:Logs",
  annotations: reads,
  async run(context, { log_id, scope, include_payload }) {
    const { caller, rows } = context;
    const visible = requireLogScope(caller, scope);
    if (include_payload) requireAction(caller, "analytics:ReadLogPayload");
    const record = await rows.callRecord.findFirst({ where: { id: log_id, ...visible } });
    const [log] = record ? await describeRecords(rows, [record], scope) : [];
    if (!record || !log) {
      throw new ToolgateError("LOG_NOT_FOUND", `No call in the scope "${scope}" has the id \`${log_id}\`.`);
    }
    return {
      ...headOf(log.execution.summary),
      log,
      timings: { total_ms: log.duration_ms, upstream_ms: roundMs(record.upstreamMs) },
      payload: include_payload ? await readPayloads(context, record) : undefined,
    };
  },
});

/** As they are stored, if the caller's key reaches that tool. */
export async function readPayloadsOf({ caller: { key }, rows }: OperationContext, record: CallRecord) {
  if (key && !keyCovers(key, record.service ?? unknownService, record.toolName))
    throw accessDenied(record.toolName, { allowed: false, rule: "key" });
  return rows.callPayload.findUnique({ where: { id: record.id } });
}

async function readPayloads(context: OperationContext, record: CallRecord) {
  const stored = await readPayloadsOf(context, record);
  return { request: shown(stored?.request, record.inputBytes), response: shown(stored?.response, record.outputBytes) };
}

function shown(stored: string | null | undefined, originalBytes: number | null): z.output<typeof payloadField> {
  if (stored && Buffer.byteLength(stored) <= limits.shownPayloadBytes)
    return { state: "available", value: parseJson(stored, Infinity) };
  return { state: stored || (originalBytes ?? 0) > limits.shownPayloadBytes ? "size_limit" : "not_stored" };
}
