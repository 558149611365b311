import { z } from "zod";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { unknownService } from "../catalog/logged-services";
import { notesOf } from "./call-notes";
import { errorCategories, type ErrorCategory } from "./error-categories";
import type { LogScope } from "./log-access";

export const callStatuses = ["success", "failed", "unknown"] as const;
type CallStatus = (typeof callStatuses)[number];

const text = z.string().nullable();
const count = z.number().nullable();

/** No payload and no free text of an error: those need their own permission. */
export const logRow = z.object({
  log_id: z.string(),
  timestamp: z.string(),
  tool_name: z.string(),
  service: z.string(),
  status: z.enum(callStatuses),
  refused: z.boolean().describe("The gateway stopped the call before it ran."),
  duration_ms: count,
  billable: z.boolean(),
  cost_cents: count.describe("The credits that it was charged."),
  connection_id: text,
  session_id: text,
  workflow_execution_id: text.describe("The workflow run that the call is a step of."),
  error_type: text,
  error_code: text,
  fault: text,
  effect: text,
  rule: text.describe("The access rule that allowed or denied the call."),
  blocked_by: text.describe("The rule that refused the call, as kind:name."),
  upstream_status: count.describe("The HTTP status of a service's failure."),
  approver_id: text.describe("Who gave the approval that the call ran on; of several, the last."),
  approver_name: text,
  user_id: z.string(),
  user_name: text,
  key_id: text,
  key_name: text,
  channel: z.string(),
  client: text,
  source_address: text,
  execution: z.object({
    status: z.enum(callStatuses),
    recorded_status: z.string(),
    duration_ms: count,
    summary: z.string(),
    operation: z.object({ tool_name: z.string(), argument_count: count }),
    result_metadata: z.object({
      argument_count: count,
      input_bytes: count,
      output_bytes: count,
      output_type: text,
      truncated: z.boolean().nullable().describe("The caller's answer was cut to size."),
      item_count: count.describe("The length of a result that is a list. It doesn't say how much was changed."),
    }),
    error: z.object({
      state: z.enum(["not_applicable", "recorded_classification", "unknown_execution_status"]),
      category: text,
      message: text,
      suggested_action: text,
      automatic_retry: z.literal(false),
    }),
  }),
  billing: z.object({
    billable: z.boolean(),
    decision_source: z.string(),
    reason: z.string(),
    reason_state: z.string(),
  }),
  detail_query: z.object({ tool: z.string(), arguments: z.object({ log_id: z.string(), scope: z.string() }) }),
});

export type LogRow = z.output<typeof logRow>;

export async function describeRecords(
  rows: ScopedClient,
  records: CallRecord[],
  scope: LogScope,
  toolPrefix = "",
): Promise<LogRow[]> {
  const ids = [
    ...new Set(records.flatMap(({ memberId, keyId, approverId }) => [memberId, keyId ?? [], approverId ?? []].flat())),
  ];
  const query = { where: { id: { in: ids } }, select: { id: true, name: true } };
  const named = await Promise.all([rows.member.findMany(query), rows.apiKey.findMany(query)]);
  const names = new Map(named.flat().map(({ id, name }) => [id, name]));
  return records.map((record) => describeRecord(record, names, scope, toolPrefix));
}

export const roundMs = (ms: number | null) => (ms === null ? null : Math.round(ms * 100) / 100);

export const statusOf = ({ status }: CallRecord) => callStatuses.find((known) => known === status) ?? "unknown";

function describeRecord(record: CallRecord, names: Map<string, string>, scope: LogScope, toolPrefix: string): LogRow {
  const status = statusOf(record);
  const notes = notesOf(record);
  const duration_ms = roundMs(record.durationMs);
  return {
    log_id: record.id,
    timestamp: record.startedAt.toISOString(),
    tool_name: record.toolName,
    service: record.service ?? unknownService,
    status,
    refused: record.refused,
    duration_ms,
    billable: record.billable,
    cost_cents: notes.costCents ?? null,
    connection_id: record.connectionId,
    session_id: record.sessionId,
    workflow_execution_id: record.workflowRunId,
    error_type: record.errorCategory,
    error_code: record.errorCode,
    fault: record.fault,
    effect: record.effect,
    rule: record.rule,
    blocked_by: record.blockedBy,
    upstream_status: notes.upstreamStatus ?? null,
    approver_id: record.approverId,
    approver_name: names.get(record.approverId ?? "") ?? null,
    user_id: record.memberId,
    user_name: names.get(record.memberId) ?? null,
    key_id: record.keyId,
    key_name: names.get(record.keyId ?? "") ?? null,
    channel: record.channel,
    client: record.client,
    source_address: record.sourceAddress,
    execution: {
      status,
      recorded_status: record.status,
      duration_ms,
      summary: record.refused ? "The gateway refused the call, and nothing ran." : summaries[status],
      operation: { tool_name: record.toolName, argument_count: record.argumentCount },
      result_metadata: {
        argument_count: record.argumentCount,
        input_bytes: record.inputBytes,
        output_bytes: record.outputBytes,
        output_type: record.outputType,
        truncated: notes.truncated ?? (record.outputType === null ? null : false),
        item_count: record.outputItems,
      },
      error: guidanceFor(status, record.errorCategory as ErrorCategory | null),
    },
    billing: {
      billable: record.billable,
      decision_source: "recorded",
      reason: record.billingReason,
      reason_state: "recorded",
    },
    detail_query: { tool: `${toolPrefix}get_tool_log`, arguments: { log_id: record.id, scope } },
  };
}

const summaries: Record<CallStatus, string> = {
  success: "The call succeeded.",
  failed: "The call failed.",
  unknown: "The call started, and is still running or was cut off. It may have taken effect.",
};

const errorStates = {
  success: "not_applicable",
  failed: "recorded_classification",
  unknown: "unknown_execution_status",
} as const;

function guidanceFor(status: CallStatus, category: ErrorCategory | null): LogRow["execution"]["error"] {
  const guidance = category && errorCategories[category];
  return {
    state: errorStates[status],
    category,
    message: guidance?.message ?? null,
    suggested_action: guidance?.suggestedAction ?? null,
    automatic_retry: false,
  };
}
