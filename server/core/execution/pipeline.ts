import type { ToolgateError } from "@/server/platform/errors";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { CallTrace } from "../analytics/call-trace";
import { catalogOf } from "../catalog/lookup";
import { requireConsent } from "../consent/require-consent";
import type { OperationContext } from "../operations/operation";
import type { Failure } from "../results/shape-answer";
import { judge, type JudgedCall, type ToolCall } from "./judge";
import { runCall, type Success } from "./run-call";

export type Execution = { executionId: string } & ((Success & { judged: JudgedCall }) | Failure);

/** Judges, runs and records one call. It rejects only if the record can't be stored. */
export async function executeCall(context: OperationContext, call: ToolCall): Promise<Execution> {
  const trace = new CallTrace(context, call.toolName, call.args);
  trace.describe({ sessionId: call.sessionId ?? null });
  let judged: JudgedCall;
  try {
    judged = await judge(context, call, trace);
    await requireConsent(context, judged, trace);
    // Stored first, so a crash in mid-call leaves an `unknown` record and not none.
    if (judged.tool.effect === "write") await trace.storeIntent();
  } catch (thrown) {
    const error = toToolgateError(thrown);
    await trace.fail(error);
    return { executionId: trace.id, error: error.toJSON() };
  }
  const outcome = await runCall(context, judged, call, trace, context.origin.signal);
  return "error" in outcome ? { executionId: trace.id, ...outcome } : { executionId: trace.id, judged, ...outcome };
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
