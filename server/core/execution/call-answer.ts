import { z } from "zod";
import type { ErrorBody, ErrorCode } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import type { CallTrace } from "../analytics/call-trace";
import { skippedShape } from "../defaults/fill-defaults";
import { jsonObjectField } from "../operations/fields";
import { receiptShape } from "../payments/receipt";
import { appliedShape } from "../policies/fields";
import { redactionShape } from "../redaction/clean-output";
import { projectionShape } from "../results/projection";
import type { Failure } from "../results/shape-answer";
import { truncationShape } from "../results/truncation";
import type { JudgedCall } from "./judge";
import type { Success } from "./run-call";

const failureStatuses = {
  AUTH_REQUIRED: "auth_required",
  AUTH_EXPIRED: "auth_expired",
  CONFIRMATION_REQUIRED: "confirmation_required",
  APPROVAL_REQUIRED: "approval_required",
} as const;

export function failureFields({ code }: ErrorBody) {
  const statuses: Partial<Record<ErrorCode, (typeof failureStatuses)[keyof typeof failureStatuses]>> = failureStatuses;
  return { status: statuses[code] ?? ("error" as const), success: false };
}

/** What `execute_tool` answers. */
export const callAnswer = z.object({
  status: z.enum(["success", "error", ...Object.values(failureStatuses)]),
  success: z.boolean(),
  tool_name: z.string(),
  execution_id: z.string().describe("The call's log_id."),
  replayed: z.literal(true).optional().describe("This is the answer of an earlier call with the same request_id."),
  connected_as: z.string().optional().describe("The account that it acted as."),
  cost_cents: z.int().optional().describe("The credits that it was charged."),
  payment: receiptShape.optional().describe("The x402 payment that was made for this call."),
  result: z.custom<Json>().optional(),
  upstream_text: z.string().optional().describe("What an MCP server wrote beside its structured result."),
  upstream_headers: z.record(z.string(), z.string()).optional().describe("Location and Link, or all of a HEAD's."),
  attachments: z.array(jsonObjectField).optional().describe("Images, files and links, as MCP content blocks."),
  defaults_applied: z.array(z.string()).optional().describe("The arguments that saved defaults filled in."),
  defaults_skipped: z.array(skippedShape).optional().describe("Saved defaults that this tool's schema refuses."),
  policies_applied: z.array(appliedShape).optional().describe("What a policy changed in the arguments."),
  redaction: redactionShape.optional(),
  projection: projectionShape.optional(),
  truncation: truncationShape.optional(),
  warning: z.string().optional(),
  error: z.custom<ErrorBody>().optional(),
});

export type CallAnswer = z.output<typeof callAnswer>;

const unlessEmpty = <Item>(items: Item[] | undefined) => (items?.length ? items : undefined);

/** With `judged`, it names what the caller did not send, since a stale default or the wrong account may be the cause. */
export function failedAnswer(
  tool_name: string,
  execution_id: string,
  failure: Failure,
  judged?: JudgedCall,
  costs?: CallTrace["costs"],
): CallAnswer {
  const { warning, truncation, error, attachments } = failure;
  return {
    ...failureFields(error),
    tool_name,
    execution_id,
    connected_as: judged?.connection.connectedAs,
    cost_cents: costs?.costCents,
    payment: costs?.payment,
    warning,
    truncation,
    error,
    attachments,
    defaults_applied: unlessEmpty(judged?.defaultsApplied),
    policies_applied: unlessEmpty(judged?.policiesApplied),
  };
}

export function successAnswer(
  tool_name: string,
  execution_id: string,
  judged: JudgedCall,
  { answer, upstreamHeaders, redaction }: Success,
  costs: CallTrace["costs"],
): CallAnswer {
  return {
    status: "success",
    success: true,
    tool_name,
    execution_id,
    connected_as: judged.connection.connectedAs,
    cost_cents: costs?.costCents,
    payment: costs?.payment,
    // Before the result, so that a client which keeps only an answer's start still shows them.
    warning: answer.warning,
    projection: answer.projection,
    truncation: answer.truncation,
    result: answer.result,
    upstream_text: answer.upstreamText,
    upstream_headers: upstreamHeaders,
    attachments: answer.attachments,
    defaults_applied: unlessEmpty(judged.defaultsApplied),
    defaults_skipped: judged.defaultsSkipped,
    policies_applied: unlessEmpty(judged.policiesApplied),
    redaction,
  };
}
