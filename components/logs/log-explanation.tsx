"use client";

import type { LogRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { showValue } from "@/components/policies/policy-words";
import { useViewer } from "@/components/shell/viewer";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import type { Json } from "@/server/platform/json";
import { describeBlocker } from "./labels";
import { useLogPayload } from "./log-payload";
import { describeErrorCode } from "./outcome";

interface StoredFailure {
  /** Its details are a mere word where they were too large. */
  error?: { message?: string; details?: string | { upstream_body?: Json } };
}

/** Why a call didn't succeed: the error's own words for those who may read payloads, else what the record tells. */
export function LogExplanation({ log }: { log: LogRow }) {
  const t = useT();
  const { may } = useViewer();
  const stored = useLogPayload(log.log_id, log.status === "failed" && may("analytics:ReadLogPayload")).data?.payload;
  const { message, details } = (stored?.response.value as StoredFailure | undefined)?.error ?? {};
  const body = typeof details === "object" ? details.upstream_body : undefined;
  const tone = log.status === "failed" && !log.refused ? "danger" : "warning";
  return (
    <Notice tone={tone} title={log.error_code ? describeErrorCode(t, log.error_code) : undefined}>
      <p>{[log.execution.summary, ...causeOf(t, log)].filter(Boolean).join(" ")}</p>
      {message && (
        <blockquote className="mt-2 border-l-2 border-border-strong pl-2.5">
          <Prose text={message} />
          {body && <code className="mt-1 line-clamp-6 text-xs">{showValue(body)}</code>}
        </blockquote>
      )}
    </Notice>
  );
}

// The log's own guidance is by category, which is too coarse for these.
const causes: Partial<Record<string, Message>> = {
  CONFIRMATION_REQUIRED: msg("It runs once the caller confirms it."),
  APPROVAL_REQUIRED: msg("It runs once a person has approved it and the caller repeats it."),
  APPROVAL_DENIED: msg("A person said no, or its approval had expired or been voided."),
  ANSWER_LOST: msg("It repeated a request_id whose first answer isn't kept."),
  AUTH_REQUIRED: msg("The caller has no connection to this service."),
  AUTH_EXPIRED: msg("The service no longer accepts the connection's credential. Reconnect it."),
  CANCELLED: msg("The caller cancelled it or hung up."),
};

function causeOf(
  t: Translate,
  { error_code, blocked_by, upstream_status, execution: { error } }: LogRow,
): (string | null)[] {
  const cause = causes[error_code ?? ""];
  if (cause) return [t(cause)];
  if (blocked_by) return [t("{blocker}.", { blocker: describeBlocker(t, blocked_by) })];
  const answered =
    upstream_status === null ? null : t("The service answered HTTP {status}.", { status: upstream_status });
  if (error_code === "UPSTREAM_ERROR") return [answered ?? t("The service reported an error, or couldn't be reached.")];
  return [answered, error.message, error.suggested_action];
}
