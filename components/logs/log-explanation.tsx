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

// The log's own guidance is by category, and one category holds both of these.
function causeOf({ error_code, rule, execution: { error } }: LogRow): (string | null)[] {
  if (error_code === "PERMISSION_DENIED" && rule) return [`Denied by: ${describeRule(rule).toLowerCase()}.`];
  if (error_code === "CONFIRMATION_REQUIRED") return ["It is a write, which runs once the caller confirms it."];
  return [error.message, error.suggested_action];
}
