import { ToolgateError } from "@/server/platform/errors";
import { CallTrace } from "../analytics/call-trace";
import { batchExecuteTools, withArguments } from "../execution/batch-execute-tools";
import { executeTool } from "../execution/execute-tool";
import { judge } from "../execution/judge";
import { defineOperation, type OperationContext } from "../operations/operation";
import { decideConsent } from "./decide-consent";

async function needsConfirmation(context: OperationContext, entry: unknown): Promise<boolean> {
  try {
    const { data } = executeTool.input.safeParse(withArguments(entry));
    if (!data) return false;
    const call = { toolName: data.tool_name, args: data.arguments, connectionId: data.connection_id || undefined };
    const { tool, args } = await judge(context, call, new CallTrace(context, call.toolName, call.args));
    return decideConsent(context.caller, tool, args)?.demand === "confirmation";
  } catch (error) {
    // It is refused, and recorded, when the batch runs.
    if (error instanceof ToolgateError) return false;
    throw error;
  }
}

/**
 * A batch for a client that asks its user. That client sends the whole batch again with the answers, so no entry may
 * run before all the questions are put.
 */
export const askingAhead = defineOperation({
  ...batchExecuteTools,
  async run(context, input) {
    const { prompting } = context.origin;
    if (prompting?.answers.length === 0) {
      const asks = await Promise.all(input.calls.map((entry) => needsConfirmation(context, entry)));
      prompting.onlyAsks = true;
      const asked = await batchExecuteTools.run(context, { calls: input.calls.filter((_, index) => asks[index]) });
      if (prompting.questions.length > 0) return asked;
      prompting.onlyAsks = false;
    }
    return batchExecuteTools.run(context, input);
  },
});
