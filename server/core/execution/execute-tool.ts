import { z } from "zod";
import type { ErrorBody, ErrorCode } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { jsonObjectField, lineField, orJsonText, toolNameField } from "../operations/fields";
import { defineOperation } from "../operations/operation";
import { appliedShape } from "../policies/fields";
import { executeCall } from "./pipeline";

const failureStatuses = {
  AUTH_REQUIRED: "auth_required",
  AUTH_EXPIRED: "auth_expired",
  CONFIRMATION_REQUIRED: "confirmation_required",
} as const;

function failureFields({ code }: ErrorBody) {
  const statuses: Partial<Record<ErrorCode, (typeof failureStatuses)[keyof typeof failureStatuses]>> = failureStatuses;
  return { status: statuses[code] ?? ("error" as const), success: false };
}

export const executeTool = defineOperation({
  name: "execute_tool",
  group: "core",
  description:
    "Run one tool that search_tools found, by its exact name. " +
    "A write may answer confirmation_required: ask your user, then repeat the call with its confirm_token.",
  route: "POST /tools/call/{tool_name}",
  input: z.strictObject({
    tool_name: toolNameField,
    arguments: orJsonText(jsonObjectField).default({}).describe("As the tool's inputSchema describes."),
    confirm_token: lineField(200).optional(),
    connection_id: lineField(100).toLowerCase().optional(),
    session_id: lineField(200).optional().describe("Your own label, to find related calls in the log."),
    timeout_seconds: z.number().positive().max(limits.maxTimeoutSeconds).default(limits.defaultTimeoutSeconds),
  }),
  output: z.object({
    status: z.enum(["success", "error", ...Object.values(failureStatuses)]),
    success: z.boolean(),
    tool_name: z.string(),
    execution_id: z.string().describe("The call's log_id."),
    result: z.custom<Json>().optional(),
    attachments: z.array(jsonObjectField).optional().describe("Images, files and links, as MCP content blocks."),
    policies_applied: z.array(appliedShape).optional().describe("What a policy changed in the arguments."),
    redaction: z.object({ count: z.int(), reason: z.string() }).optional(),
    error: z.custom<ErrorBody>().optional(),
  }),
  scope: "tasks:create",
  action: null,
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  logsItsOwnCalls: true,
  failureFields,
  async run(context, input) {
    const { tool_name } = input;
    const execution = await executeCall(context, {
      toolName: tool_name,
      args: input.arguments,
      // An empty string stands for "none" in these three.
      connectionId: input.connection_id || undefined,
      sessionId: input.session_id || undefined,
      confirmToken: input.confirm_token || undefined,
      timeoutSeconds: input.timeout_seconds,
    });
    const execution_id = execution.executionId;
    if ("error" in execution) {
      const error = execution.error.toJSON();
      return { ...failureFields(error), tool_name, execution_id, error };
    }
    const { result, attachments, redactedCount: count } = execution.output;
    const redaction = count > 0 ? { count, reason: "The answer held the service's credential." } : undefined;
    const policies_applied = execution.policiesApplied.length > 0 ? execution.policiesApplied : undefined;
    return {
      status: "success" as const,
      success: true,
      tool_name,
      execution_id,
      result,
      attachments,
      policies_applied,
      redaction,
    };
  },
});
