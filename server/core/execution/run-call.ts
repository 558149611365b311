import { ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { ToolOutput } from "@/server/providers/provider";
import type { CallTrace } from "../analytics/call-trace";
import type { OperationContext } from "../operations/operation";
import { captureCredential } from "../redaction/capture-credential";
import { cleanOutput, type CleanOutput, type RedactionReport } from "../redaction/clean-output";
import { redactError, redactProgress } from "../redaction/redaction";
import {
  needsShaping,
  shapeAnswer,
  shapeFailure,
  type Answer,
  type Failure,
  type Shaping,
} from "../results/shape-answer";
import type { JudgedCall } from "./judge";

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
  signal: AbortSignal | undefined,
): Promise<Success | Failure> {
  const { tool, connection } = judged;
  let output: CleanOutput;
  trace.start("when_run");
  try {
    output = cleanOutput(await callUpstream(context, judged, trace, signal), connection.secrets, tool.settings);
  } catch (thrown) {
    const error = toToolgateError(thrown);
    await trace.fail(error);
    return shapeFailure(context, trace.id, tool, error, shaping);
  }
  const redaction = output.minted ? await captureCredential(context, judged, output) : output.redaction;
  await trace.succeed(output.resultText);
  const answer = needsShaping(output, tool, shaping)
    ? await shapeAnswer(context, trace.id, tool, output, shaping)
    : output;
  return { answer, upstreamHeaders: output.upstreamHeaders, redaction };
}

async function callUpstream(
  { origin: { onProgress } }: OperationContext,
  { tool, connection, args, timeoutSeconds }: JudgedCall,
  trace: CallTrace,
  signal: AbortSignal | undefined,
): Promise<ToolOutput> {
  const startedMs = performance.now();
  try {
    const report = onProgress && redactProgress(onProgress, connection.secrets);
    return await connection.call(tool, args, deadlineIn(timeoutSeconds, signal), report);
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    const masked = redactError(error, connection.secrets);
    throw tool.effect === "write" && error.details.sent === true ? withUnknownEffect(masked) : masked;
  } finally {
    trace.describe({ upstreamMs: performance.now() - startedMs });
  }
}

function withUnknownEffect({ code, message, details, fault }: ToolgateError): ToolgateError {
  const warning = "Whether the change was made is unknown: check before you try again.";
  return new ToolgateError(
    code,
    `${message} ${warning}`,
    { ...details, effect_unknown: true },
    { fault, retryable: false },
  );
}
