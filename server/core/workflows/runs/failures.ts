import { ToolgateError, type ErrorBody, type ErrorCode } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { runLimits } from "./limits";
import type { LiveRun, StepFacts } from "./run";

/** A model is told of other failures, and goes on. After these it could only ask again, or repeat a write. */
const finalCodes = new Set<ErrorCode>([
  "APPROVAL_DENIED",
  "PAUSED",
  "TOOL_CALL_LIMIT_EXCEEDED",
  "ANSWER_LOST",
  "STORAGE_UNAVAILABLE",
]);

const fates: Partial<Record<StepFacts["status"], string>> = {
  unknown: "has an unknown outcome",
  success: "lost its answer",
};

/** The error that the steps so far end the run with, if they do. */
export function failureOf({ progress: { mode, steps }, payloads }: LiveRun): ErrorBody | undefined {
  const [step, error] = [steps.at(-1), payloads.steps.at(-1)?.error];
  if (steps.reduce((sum, { size = 0 }) => sum + size, 0) > runLimits.resultBytes) {
    const message = `The run's results have passed ${runLimits.resultBytes / megabyte} MB, so it stopped. Its steps so far stand. Ask its tools for less.`;
    return new ToolgateError("TOO_LARGE", message).toJSON();
  }
  if (!step || !error) return undefined;
  const isUnknown = step.status === "unknown";
  if (mode === "instructions" && !isUnknown && !finalCodes.has(error.code)) return undefined;

  const hasWritten = steps.some(({ isClaimed, status }) => isClaimed && status !== "failed");
  const sentences = [
    `Step ${step.number} (\`${step.toolName}\`) ${fates[step.status] ?? "failed"}, and the run stopped there.`,
    hasWritten && step.status === "failed" && "The writes of earlier steps stand, and a new run would make them again.",
    error.message,
  ];
  return {
    ...error,
    message: sentences.filter(Boolean).join(" "),
    retryable: error.retryable && !hasWritten,
    // The service's own words are in the step.
    details: { ...error.details, upstream_body: undefined, step: step.number, log_id: step.logId },
  };
}
