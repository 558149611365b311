import { z } from "zod";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { decideAction, requireAction } from "../access/actions";
import { accessDenied, keyCovers } from "../access/tool-access";
import { unknownService } from "../catalog/logged-services";
import { hasScope, type Caller } from "../identity/caller";
import { idField, jsonObjectField } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { receiptShape } from "../payments/receipt";
import { notesOf } from "./call-notes";
import { analyticsTool, headOf, logScopeField, requireLogScope, responseHead } from "./log-access";
import { describeRecords, logRow, roundMs } from "./log-row";
import { findPreviousCall, findRelatedCalls, relatedCall } from "./related-calls";
import { payloadStateField, shownPayload, showPayload } from "./shown-payload";

const text = z.string().nullable();
const milliseconds = z.number().nullable();

const input = z.strictObject({
  log_id: idField.describe("From search_tool_logs, or a call's execution_id."),
  scope: logScopeField,
  include_payload: z.boolean().default(false),
  show_urls: z.boolean().default(false).describe("Keep the paths and queries of the payload's URLs."),
  include_related: z.boolean().default(false).describe("List nearby calls of its session, batch or request_id."),
});

const output = z.object({
  ...responseHead,
  log: logRow,
  timings: z.object({ total_ms: milliseconds, upstream_ms: milliseconds, gateway_ms: milliseconds }),
  related_execution: z.object({
    session_id: text,
    retry_of: text.describe("The first call with the same request_id."),
    previous_tool: text.describe("In the same session."),
    previous_log_id: text,
    parallel_group_id: text.describe("Shared by the calls of one batch."),
  }),
  rules_applied: z.object({
    access_rule: text,
    access_group: text,
    blocked_by: text,
    defaults: z.array(z.string()).describe("The arguments that saved defaults filled in."),
    policies: z.array(z.object({ field_name: z.string(), policy_type: z.string(), effect: z.string() })),
    consent: z
      .object({
        demand: z.string(),
        reason: z.string(),
        rules: z.array(z.string()),
        standing: z.literal(true).optional(),
      })
      .nullable(),
  }),
  account: z
    .object({ connection_id: z.string(), name: text, connected_as: text, ownership: text })
    .nullable()
    .describe("The connection as it is today. Only its id, if it is gone or you may not see it."),
  payment: receiptShape.optional().describe("The x402 payment that was signed for it."),
  availability: z.object({
    payload: z.enum(["not_requested", "requested"]),
    payload_permission: z.enum(["not_checked", "granted"]),
    request: payloadStateField.optional(),
    response: payloadStateField.optional(),
  }),
  payload: z.object({ request: shownPayload, response: shownPayload }).optional(),
  related_calls: z.array(relatedCall).optional(),
  next_steps: z.array(z.object({ reason: z.string(), tool: z.string(), arguments: jsonObjectField })),
});
type Details = z.output<typeof output>;

export const getToolLog = defineOperation({
  name: "get_tool_log",
  description:
    "Read one call from the log: its timings, the rules applied, the account used and, if you may, " +
    "its stored request and response.",
  route: "POST /analytics/logs/detail",
  input,
  output,
  ...analyticsTool,
  action: "analytics:Logs",
  annotations: reads,
  async run(context, request): Promise<Details> {
    const { caller, rows, origin } = context;
    const { log_id, scope, include_payload } = request;
    const visible = requireLogScope(caller, scope);
    if (include_payload) requireAction(caller, "analytics:ReadLogPayload");
    const record = await rows.callRecord.findFirst({ where: { id: log_id, ...visible } });
    const [log] = record ? await describeRecords(rows, [record], scope, origin.toolPrefix) : [];
    if (!record || !log) {
      throw new ToolgateError("LOG_NOT_FOUND", `No call in the scope "${scope}" has the id \`${log_id}\`.`);
    }
    const payload = include_payload ? await readPayloads(context, record, request.show_urls) : undefined;
    const previous = await findPreviousCall(rows, record);
    const notes = notesOf(record);
    return {
      ...headOf(log.execution.summary),
      log,
      timings: timingsOf(record),
      related_execution: {
        session_id: record.sessionId,
        retry_of: notes.retryOf ?? null,
        previous_tool: previous?.toolName ?? null,
        previous_log_id: previous?.id ?? null,
        parallel_group_id: notes.batchId ?? null,
      },
      rules_applied: {
        access_rule: record.rule,
        access_group: notes.group ?? null,
        blocked_by: record.blockedBy,
        defaults: notes.defaults ?? [],
        policies: notes.policies ?? [],
        consent: notes.consent ?? null,
      },
      account: await readAccount(context, record),
      payment: notes.payment,
      availability: {
        payload: payload ? "requested" : "not_requested",
        payload_permission: payload ? "granted" : "not_checked",
        request: payload?.request.state,
        response: payload?.response.state,
      },
      payload,
      related_calls: request.include_related ? await findRelatedCalls(rows, record) : undefined,
      next_steps: nextStepsAfter(request, record, origin.toolPrefix),
    };
  },
});

function timingsOf({ durationMs, upstreamMs }: CallRecord): Details["timings"] {
  const gatewayMs = durationMs === null ? null : Math.max(0, durationMs - (upstreamMs ?? 0));
  return { total_ms: roundMs(durationMs), upstream_ms: roundMs(upstreamMs), gateway_ms: roundMs(gatewayMs) };
}

const keyReaches = ({ key }: Caller, { service, toolName }: CallRecord) =>
  !key || keyCovers(key, service ?? unknownService, toolName);

async function readAccount({ caller, rows }: OperationContext, record: CallRecord) {
  const { connectionId, memberId } = record;
  if (!connectionId) return null;
  const maySee =
    keyReaches(caller, record) &&
    (memberId === caller.member.id
      ? hasScope(caller.key, "integrations:read")
      : decideAction(caller, "connections:Read").allowed);
  const select = { name: true, connectedAs: true, memberId: true };
  const found = maySee ? await rows.connection.findUnique({ where: { id: connectionId }, select }) : null;
  return {
    connection_id: connectionId,
    name: found?.name || null,
    connected_as: found?.connectedAs ?? null,
    ownership: found && (found.memberId ? "personal" : "shared"),
  };
}

function nextStepsAfter(request: z.output<typeof input>, record: CallRecord, toolPrefix = ""): Details["next_steps"] {
  const { log_id, scope } = request;
  const { retryOf } = notesOf(record);
  const steps: Details["next_steps"] = [];
  const suggest = (reason: string, tool: string, more: Record<string, string | boolean>) =>
    steps.push({ reason, tool: toolPrefix + tool, arguments: { scope, ...more } });
  if (!request.include_payload) {
    const reason = "Read the stored request and response. This needs the action analytics:ReadLogPayload.";
    suggest(reason, "get_tool_log", { log_id, include_payload: true });
  }
  if (retryOf) suggest("Read the first call with this request_id.", "get_tool_log", { log_id: retryOf });
  if (record.sessionId)
    suggest("List this session's calls of the last 7 days.", "search_tool_logs", { session_id: record.sessionId });
  return steps;
}

/** As they are stored, if the caller's key reaches that tool. */
export async function readPayloadsOf({ caller, rows }: OperationContext, record: CallRecord) {
  if (!keyReaches(caller, record)) throw accessDenied(record.toolName, { allowed: false, rule: "key" });
  return rows.callPayload.findUnique({ where: { id: record.id } });
}

async function readPayloads(context: OperationContext, record: CallRecord, showsUrls: boolean) {
  const stored = await readPayloadsOf(context, record);
  const isError = record.status === "failed";
  return {
    request: showPayload({ text: stored?.request, originalBytes: record.inputBytes }, showsUrls),
    response: showPayload({ text: stored?.response, originalBytes: record.outputBytes, isError }, showsUrls),
  };
}
