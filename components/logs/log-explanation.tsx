import { describeRule } from "@/components/access/verdict";
import type { LogRow } from "@/components/api/types";
import { Notice } from "@/components/ui/notice";
import { describeErrorCode } from "./outcome";

/** Why a call didn't succeed. */
export function LogExplanation({ log }: { log: LogRow }) {
  const tone = log.status === "failed" && !log.refused ? "danger" : "warning";
  return (
    <Notice tone={tone} title={log.error_code ? describeErrorCode(log.error_code) : undefined}>
      {[log.execution.summary, ...causeOf(log)].filter(Boolean).join(" ")}
    </Notice>
  );
}

// The log's own guidance is by category, and one category holds all of these.
function causeOf({ error_code, rule, execution: { error } }: LogRow): (string | null)[] {
  if (error_code === "PERMISSION_DENIED" && rule) return [`Denied by: ${describeRule(rule).toLowerCase()}.`];
  if (error_code === "CONFIRMATION_REQUIRED") return ["It runs once the caller confirms it."];
  if (error_code === "APPROVAL_REQUIRED") return ["It runs once a person has approved it and the caller repeats it."];
  if (error_code === "APPROVAL_DENIED") return ["A person said no, or its approval had expired or been voided."];
  return [error.message, error.suggested_action];
}
