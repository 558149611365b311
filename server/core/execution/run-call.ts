import { ToolgateError } from "@/server/platform/errors";
import type { CancelSignal } from "@/server/platform/outbound/cancellation";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { ToolOutput } from "@/server/providers/provider";
import { demandOf } from "@/server/providers/x402/demand";
import type { CallTrace } from "../analytics/call-trace";
import type { OperationContext } from "../operations/operation";
import { payAndCall } from "../payments/pay-and-call";
import { captureCredential } from "../redaction/capture-credential";
import type { RedactionReport } from "../redaction/clean-output";
import { redactProgress } from "../redaction/redaction";
import { keepCopy } from "../results/keep-copy";
import type { Prepared, Terms } from "../results/prepare-outcome";
import type { Answer, Failure, Shaping } from "../results/shape-answer";
import type { JudgedCall } from "./judge";
import { wholeTerms } from "./run-step";

export interface Success {
  answer: Answer;
  upstreamHeaders?: Record<string, string>;
  redaction?: RedactionReport;
}

/** Calls the upstream, masks and records its answer, and cuts it to size. It rejects only if the record can't be stored. */
export async function runCall(
  context: OperationContext,
  judged: JudgedCall,
  shaping: Shaping,
  trace: CallTrace,
  signal: CancelSignal | undefined,
): Promise<Success | Failure> {
  const { work } = context.core.storedResults;
  const { step } = context.origin;
  let prepared: Prepared;
  trace.start("when_run");
  try {
    const output = await callUpstream(context, judged, trace, signal);
    const terms = termsOf(context, judged, shaping, trace);
    const preparing = work.onOutput(output, step ? wholeTerms(terms) : terms);
    prepared = preparing instanceof Promise ? await preparing : preparing;
  } catch (thrown) {
    prepared = await work.onError(toToolgateError(thrown), termsOf(context, judged, shaping, trace));
  }

  let { copy } = prepared;
  if (step && copy) {
    if ("answer" in prepared && prepared.answer.truncation) step.keepWhole(copy);
    if (!context.caller.organization.storesPayloads) copy = undefined;
  }
  if (("failure" in prepared ? prepared.failure : prepared.answer).truncation) trace.note({ truncated: true });
  if ("failure" in prepared) {
    const { failure, logged } = prepared;
    await trace.fail(ToolgateError.fromBody(failure.error), logged);
    return copy ? keepCopy(context, copy, failure) : failure;
  }
  const { minted, logged, upstreamHeaders } = prepared;
  const redaction = minted === undefined ? prepared.redaction : await captureCredential(context, judged, prepared);
  await trace.succeed(logged);
  const answer = copy ? await keepCopy(context, copy, prepared.answer) : prepared.answer;
  return { answer, upstreamHeaders, redaction };
}

/** Made after the call, which may have renewed the connection's secrets. */
function termsOf(
  { caller }: OperationContext,
  { tool, connection }: JudgedCall,
  { fields, maxResponseChars }: Shaping,
  trace: CallTrace,
): Terms {
  const { settings, effect } = tool;
  const { storesPayloads } = caller.organization;
  const secrets = secretsOf(connection, trace);
  const { id, hasPaid } = trace;
  return { executionId: id, secrets, storesPayloads, hasPaid, settings, effect, fields, maxResponseChars };
}

const secretsOf = ({ secrets }: JudgedCall["connection"], { signatures }: CallTrace) =>
  signatures ? [...secrets, ...signatures] : secrets;

async function callUpstream(
  context: OperationContext,
  judged: JudgedCall,
  trace: CallTrace,
  signal: CancelSignal | undefined,
): Promise<ToolOutput> {
  const { tool, connection, args, timeoutSeconds } = judged;
  const startedMs = performance.now();
  const deadline = deadlineIn(timeoutSeconds, signal, trace.span?.beginUpstream(tool.service));
  const onProgress =
    context.origin.onProgress && redactProgress(context.origin.onProgress, () => secretsOf(connection, trace));
  try {
    return await connection.call(tool, args, deadline, onProgress);
  } catch (error) {
    const demand = demandOf(error);
    // What was not sent was stopped at the handshake, which a payment doesn't ride on.
    if (!demand || (error as ToolgateError).details.sent === false) throw error;
    return await payAndCall(context, { judged, trace, deadline, onProgress }, demand);
  } finally {
    trace.describe({ upstreamMs: performance.now() - startedMs });
    trace.span?.upstreamAnswered();
  }
}
