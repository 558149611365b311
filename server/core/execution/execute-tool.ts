import { z } from "zod";
import type { ErrorBody, ErrorCode } from "@/server/platform/errors";
import { isJsonObject, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { jsonObjectField, lineField, orJsonText, toolNameField } from "../operations/fields";
import { defineOperation } from "../operations/operation";
import { appliedShape } from "../policies/fields";
import { redactionShape } from "../redaction/clean-output";
import { fieldsField, projectionShape } from "../results/projection";
import { maxResponseCharsField, truncationShape } from "../results/truncation";
import { executeCall, recordRefusal } from "./pipeline";

const argumentsField = orJsonText(jsonObjectField);

const failureStatuses = {
  AUTH_REQUIRED: "auth_required",
  AUTH_EXPIRED: "auth_expired",
  CONFIRMATION_REQUIRED: "confirmation_required",
  APPROVAL_REQUIRED: "approval_required",
} as const;

function failureFields({ code }: ErrorBody) {
  const statuses: Partial<Record<ErrorCode, (typeof failureStatuses)[keyof typeof failureStatuses]>> = failureStatuses;
  return { status: statuses[code] ?? ("error" as const), success: false };
}

/** Only an object is stored: in text that can't be read, fields such as `password` can't be masked. */
function argumentsToLog(sent: unknown = {}): unknown {
  try {
    return argumentsField.parse(sent);
  } catch {
    return null;
  }
}

const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);

export const executeTool = defineOperation({
  name: "execute_tool",
  group: "core",
  description:
    "Run one tool that search_tools found, by its exact name. " +
    "A write may answer confirmation_required: ask your user, then repeat the call with its confirm_token.",
  route: "POST /tools/call/{tool_name}",
  input: z.strictObject({
    tool_name: toolNameField,
    arguments: argumentsField.default({}).describe("As the tool's inputSchema describes."),
    confirm_token: lineField(200).optional(),
    fields: fieldsField.optional().describe("Keep only these paths of the result, such as items[].name."),
    max_response_chars: maxResponseCharsField,
    connection_id: lineField(100).toLowerCase().optional(),
    session_id: lineField(200).optional().describe("Your own label, to find related calls in the log."),
    timeout_seconds: z
      .number()
      .positive()
      .max(limits.maxTimeoutSeconds)
      .optional()
      .describe(`The default is the tool's own, or else ${limits.defaultTimeoutSeconds}.`),
  }),
  output: z.object({
    status: z.enum(["success", "error", ...Object.values(failureStatuses)]),
    success: z.boolean(),
    tool_name: z.string(),
    execution_id: z.string().describe("The call's log_id."),
    connected_as: z.string().optional().describe("The account that it acted as."),
    result: z.custom<Json>().optional(),
    upstream_text: z.string().optional().describe("What an MCP server wrote beside its structured result."),
    upstream_headers: z.record(z.string(), z.string()).optional().describe("Location and Link, or all of a HEAD's."),
    attachments: z.array(jsonObjectField).optional().describe("Images, files and links, as MCP content blocks."),
    defaults_applied: z.array(z.string()).optional().describe("The arguments that saved defaults filled in."),
    policies_applied: z.array(appliedShape).optional().describe("What a policy changed in the arguments."),
    redaction: redactionShape.optional(),
    projection: projectionShape.optional(),
    truncation: truncationShape.optional(),
    warning: z.string().optional(),
    error: z.custom<ErrorBody>().optional(),
  }),
  scope: "tasks:create",
  action: null,
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  async logRefusal(context, input, error) {
    const sent = isJsonObject(input) ? input : {};
    const tool_name = toolNameField.safeParse(sent.tool_name).data;
    const call = { toolName: tool_name ?? "execute_tool", args: argumentsToLog(sent.arguments) };
    return { tool_name, execution_id: await recordRefusal(context, call, error) };
  },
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
      fields: input.fields,
      maxResponseChars: input.max_response_chars,
    });
    const execution_id = execution.executionId;
    if ("error" in execution) {
      const { warning, truncation, error, attachments } = execution;
      return { ...failureFields(error), tool_name, execution_id, warning, truncation, error, attachments };
    }
    const { answer, judged, redaction } = execution;
    return {
      status: "success" as const,
      success: true,
      tool_name,
      execution_id,
      connected_as: judged.connection.connectedAs,
      // Before the result, so that a client which keeps only an answer's start still shows them.
      warning: answer.warning,
      projection: answer.projection,
      truncation: answer.truncation,
      result: answer.result,
      upstream_text: answer.upstreamText,
      upstream_headers: execution.upstreamHeaders,
      attachments: answer.attachments,
      defaults_applied: unlessEmpty(judged.defaultsApplied),
      policies_applied: unlessEmpty(judged.policiesApplied),
      redaction,
    };
  },
});
