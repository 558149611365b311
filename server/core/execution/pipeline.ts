import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { Attachment, Extras, ToolOutput } from "@/server/providers/provider";
import { accessDenied, decideAccess } from "../access/tool-access";
import { CallTrace } from "../analytics/call-trace";
import { notOffered } from "../catalog/availability";
import type { CatalogTool } from "../catalog/catalog";
import { catalogOf, requireTool } from "../catalog/lookup";
import type { OperationContext } from "../operations/operation";
import type { AppliedPolicy } from "../policies/enforce";
import { applyPolicies } from "../policies/guarded-tool";
import {
  needsShaping,
  shapeAnswer,
  shapeFailure,
  type Answer,
  type Failure,
  type Shaping,
  type WholeAnswer,
} from "../results/shape-answer";
import { needsConfirmation, requireConfirmation, takeConfirmFlag } from "./confirmation";
import { redactError, redactProgress, redactSecrets } from "./redaction";

export interface ToolCall extends Shaping {
  toolName: string;
  args: JsonObject;
  connectionId?: string;
  sessionId?: string;
  confirmToken?: string;
  timeoutSeconds?: number;
}

interface CleanOutput extends WholeAnswer {
  upstreamHeaders?: Record<string, string>;
  redactedCount: number;
}

export type Execution = { executionId: string } & (
  { answer: Answer; output: CleanOutput; policiesApplied: AppliedPolicy[] } | Failure
);

/** Judges, runs and records one call. It rejects only if the record can't be stored. */
export async function executeCall(context: OperationContext, call: ToolCall): Promise<Execution> {
  const trace = new CallTrace(context, call.toolName, call.args);
  trace.describe({ sessionId: call.sessionId ?? null });
  let output: CleanOutput;
  let judged: Awaited<ReturnType<typeof judge>> | undefined;
  try {
    judged = await judge(context, call, trace);
    const { tool, args, timeoutSeconds } = judged;
    // Stored first, so a crash in mid-call leaves an `unknown` record and not none.
    if (tool.effect === "write") await trace.storeIntent();
    trace.start("when_run");
    output = await callUpstream(context, tool, args, timeoutSeconds, trace);
  } catch (thrown) {
    const error = toToolgateError(thrown);
    await trace.fail(error);
    const failure = judged
      ? await shapeFailure(context, trace.id, judged.tool, error, call)
      : { error: error.toJSON() };
    return { executionId: trace.id, ...failure };
  }
  await trace.succeed(output.resultText);
  const { tool, applied } = judged;
  const answer = needsShaping(output, tool, call) ? await shapeAnswer(context, trace.id, tool, output, call) : output;
  return { executionId: trace.id, answer, output, policiesApplied: applied };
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

/** Every check that comes before the upstream. Each throws its own refusal. */
async function judge(context: OperationContext, call: ToolCall, trace: CallTrace) {
  const { caller } = context;
  const catalog = await catalogOf(context);
  const tool = requireTool(catalog, caller, call.toolName);
  const { service } = tool;
  const verdict = decideAccess(caller, service, tool);
  trace.describe({ service: service.name, effect: tool.effect, rule: verdict.rule });
  trace.hide(service.link.secrets);
  if (!verdict.allowed) throw accessDenied(tool.name, verdict);
  if (!tool.isOffered) throw await notOffered(catalog, caller, tool);
  const timeoutSeconds = timeoutOf(tool, call.timeoutSeconds);

  if (call.connectionId && call.connectionId !== service.connection?.id) {
    const message = `\`${service.name}\` has no connection \`${call.connectionId}\`. Leave connection_id out to use its shared one.`;
    throw new ToolgateError("CONNECTION_NOT_FOUND", message);
  }
  trace.describe({ connectionId: service.connection?.id ?? null });

  const { args: sent, saysYes } = takeConfirmFlag(tool, call.args);
  const { args, applied } = applyPolicies(caller, tool, service.link.upstream.tidy?.(tool, sent) ?? sent);
  const admitted = tool.admitting(args);
  if (admitted !== tool) trace.describe({ effect: admitted.effect });
  tool.checkArguments(args);
  if (needsConfirmation(caller, admitted))
    await requireConfirmation(context, tool, args, { token: call.confirmToken, saysYes });
  return { tool: admitted, args, applied, timeoutSeconds };
}

function timeoutOf({ name, settings: { timeout_seconds: most } }: CatalogTool, asked: number | undefined): number {
  if (most !== undefined && asked !== undefined && asked > most)
    throw invalidArgument("timeout_seconds", `must be at most ${most}, the limit that an admin set for \`${name}\``);
  return asked ?? most ?? limits.defaultTimeoutSeconds;
}

async function callUpstream(
  context: OperationContext,
  tool: CatalogTool,
  args: JsonObject,
  timeoutSeconds: number,
  trace: CallTrace,
): Promise<CleanOutput> {
  const { upstream, secrets } = tool.service.link;
  const startedMs = performance.now();
  let output: ToolOutput;
  try {
    const { signal, onProgress } = context.origin;
    output = await upstream.call(
      tool,
      args,
      deadlineIn(timeoutSeconds, signal),
      onProgress && redactProgress(onProgress, secrets),
    );
  } catch (error) {
    throw error instanceof ToolgateError ? advise(redactError(error, secrets), tool, context.core.publicUrl) : error;
  } finally {
    trace.describe({ upstreamMs: performance.now() - startedMs });
  }
  const result = redactSecrets(output.result, secrets);
  const attachments = output.attachments && redactSecrets(output.attachments, secrets);
  const extras = output.extras && redactSecrets(output.extras, secrets);
  const told = extras?.value as Extras | undefined;
  return {
    result: result.value,
    resultText: result.text,
    attachments: attachments?.value as Attachment[] | undefined,
    upstreamText: told?.upstream_text,
    upstreamHeaders: told?.upstream_headers,
    redactedCount: result.count + (attachments?.count ?? 0) + (extras?.count ?? 0),
  };
}

/** Adds what only the pipeline knows: where a credential is fixed, and that a write may have happened. */
function advise(error: ToolgateError, tool: CatalogTool, publicUrl: string): ToolgateError {
  const { code, message, details, fault } = error;
  if (code === "AUTH_REQUIRED" || code === "AUTH_EXPIRED") {
    return new ToolgateError(code, message, { ...details, url: `${publicUrl}/services/${tool.service.name}` });
  }
  if (tool.effect === "read" || details.sent !== true) return error;
  const warning = "Whether the change was made is unknown: check before you try again.";
  return new ToolgateError(
    code,
    `${message} ${warning}`,
    { ...details, effect_unknown: true },
    { fault, retryable: false },
  );
}
