import { z } from "zod";
import { isJsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { jsonObjectField, lineField, orJsonText, toolNameField } from "../operations/fields";
import { defineOperation } from "../operations/operation";
import { fieldsField } from "../results/projection";
import { maxResponseCharsField } from "../results/truncation";
import { callAnswer, failureFields } from "./call-answer";
import { executeCall, recordRefusal } from "./pipeline";

const argumentsField = orJsonText(jsonObjectField);

/** Only an object is stored: in text that can't be read, fields such as `password` can't be masked. */
export function argumentsToLog(sent: unknown = {}): unknown {
  try {
    return argumentsField.parse(sent);
  } catch {
    return null;
  }
}

export const executeTool = defineOperation({
  name: "execute_tool",
  group: "core",
  description:
    "Run one tool that search_tools found, by its exact name. " +
    "A write may answer confirmation_required: ask your user, then repeat the call with its confirm_token. " +
    "After approval_required, repeat it once a person has approved.",
  route: "POST /tools/call/{tool_name}",
  input: z.compile(
    z.strictObject({
      tool_name: toolNameField,
      arguments: argumentsField.default({}).describe("As the tool's inputSchema describes."),
      confirm_token: lineField(200).optional(),
      fields: fieldsField.optional().describe("Keep only these paths of the result, such as items[].name."),
      max_response_chars: maxResponseCharsField,
      connection_id: lineField(100).toLowerCase().optional(),
      request_id: lineField(200)
        .optional()
        .describe("A new id for each action, such as a UUID. A repeat with it gets the first answer and runs nothing."),
      session_id: lineField(200).optional().describe("Your own label, to find related calls in the log."),
      timeout_seconds: z
        .number()
        .positive()
        .max(limits.maxTimeoutSeconds)
        .optional()
        .describe(`The default is the tool's own, or else ${limits.defaultTimeoutSeconds}.`),
    }),
    { strict: true },
  ),
  output: callAnswer,
  scope: "tasks:create",
  action: null,
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  runsTools: true,
  async logRefusal(context, input, error) {
    const sent = isJsonObject(input) ? input : {};
    const tool_name = toolNameField.safeParse(sent.tool_name).data;
    const call = { toolName: tool_name ?? "execute_tool", args: argumentsToLog(sent.arguments) };
    return { tool_name, execution_id: await recordRefusal(context, call, error) };
  },
  failureFields,
  run: (context, input) =>
    executeCall(context, {
      toolName: input.tool_name,
      args: input.arguments,
      // An empty string stands for "none" in these four.
      connectionId: input.connection_id || undefined,
      requestId: input.request_id || undefined,
      sessionId: input.session_id || undefined,
      confirmToken: input.confirm_token || undefined,
      timeoutSeconds: input.timeout_seconds,
      fields: input.fields,
      maxResponseChars: input.max_response_chars,
    }),
});
