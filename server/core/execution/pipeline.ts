import type { ToolgateError } from "@/server/platform/errors";
import { CallTrace } from "../analytics/call-trace";
import { catalogOf } from "../catalog/lookup";
import type { OperationContext } from "../operations/operation";
import { runOnce } from "../retries/run-once";
import { attempt, type Once } from "./attempt";
import type { CallAnswer } from "./call-answer";
import type { ToolCall } from "./judge";

/** Judges, runs and records one call. It rejects only if the record can't be stored. */
export function executeCall(context: OperationContext, call: ToolCall, once?: Once): Promise<CallAnswer> {
  const trace = new CallTrace(context, call.toolName, call.args);
  if (call.sessionId) trace.describe({ sessionId: call.sessionId });
  return call.requestId ? runOnce(context, call, call.requestId, trace) : attempt(context, call, trace, once);
}

/** Records a request that was turned away before it became a call, under the tool that it named. Answers its id. */
export async function recordRefusal(
  context: OperationContext,
  { toolName, args }: { toolName: string; args: unknown },
  error: ToolgateError,
): Promise<string> {
  const trace = new CallTrace(context, toolName, args);
  const tool = (await catalogOf(context)).tools.get(toolName);
  if (tool) {
    trace.describe({ service: tool.service.name, effect: tool.effect });
    trace.hide(tool.service.link.secrets);
  }
  await trace.fail(error);
  return trace.id;
}
