import { ToolgateError } from "@/server/platform/errors";
import type { OutboundReply } from "@/server/platform/outbound/exchange";
import { shorten } from "@/server/platform/text";
import { readPayload } from "./payload";
import type { UpstreamTarget } from "./provider";

/** What went wrong upstream. */
export interface Diagnosis {
  /**
   * `credential`: missing or rejected. `scope`: accepted, but it may not do this. `plan_limit`: the account's own plan
   * or balance. `caller`: the request was wrong. `upstream`: the service failed.
   */
  kind: "credential" | "scope" | "rate_limit" | "plan_limit" | "caller" | "upstream";
  /** The upstream's own words. */
  says?: string;
  missingScopes?: string[];
  retryAfterSeconds?: number;
  /** In place of what the kind and the status suggest. */
  retryable?: boolean;
}

function diagnose({ status }: OutboundReply): Diagnosis {
  if (status === 401) return { kind: "credential" };
  if (status === 429) return { kind: "rate_limit" };
  return { kind: status >= 400 && status < 500 ? "caller" : "upstream" };
}

/** Classifies an upstream's failure, alike for every provider. Its body is kept whole in the details. */
export function failureOf(reply: OutboundReply, target: UpstreamTarget, diagnosis = diagnose(reply)): ToolgateError {
  const { status } = reply;
  const { kind, says, retryable } = diagnosis;
  const answered = `${target.url.origin} answered HTTP ${status}${says ? ` (${shorten(says, 500)})` : ""}`;
  const details = { upstream_status: status, upstream_body: readPayload(new TextDecoder().decode(reply.body)) };
  const seconds = diagnosis.retryAfterSeconds ?? secondsToWait(reply.headers["retry-after"]);
  const waiting = { ...details, retry_after_seconds: seconds };

  switch (kind) {
    case "credential":
      return Object.keys({ ...target.credential.headers, ...target.credential.query }).length > 0
        ? new ToolgateError("AUTH_EXPIRED", `${answered}: it rejects the credential.`, details)
        : new ToolgateError("AUTH_REQUIRED", `${answered}: it needs a credential.`, details);
    case "scope":
      return new ToolgateError("AUTH_REQUIRED", `${answered}: the credential may not do this.`, {
        ...details,
        reason: "missing_scope",
        missing_scopes: diagnosis.missingScopes,
      });
    case "rate_limit": {
      const advice = seconds === undefined ? "Retry later." : `Retry in ${seconds} seconds.`;
      return new ToolgateError("UPSTREAM_RATE_LIMITED", `${answered}: it is limiting calls. ${advice}`, waiting);
    }
    case "plan_limit": {
      const message = `${answered}: the account's plan or balance there is used up. Calling again soon won't help.`;
      return new ToolgateError("UPSTREAM_PLAN_LIMIT", message, waiting, { retryable });
    }
    case "caller":
      return new ToolgateError("UPSTREAM_ERROR", `${answered}. ${seeBody}`, details, { fault: "caller", retryable });
    case "upstream":
      return new ToolgateError(
        "UPSTREAM_ERROR",
        `${answered}. ${seeBody}`,
        { ...waiting, sent: true },
        { retryable: retryable ?? status >= 502 },
      );
  }
}

const seeBody = "Its answer is in details.upstream_body.";

/** `Retry-After` is a number of seconds or a date. */
function secondsToWait(header: string | undefined): number | undefined {
  const seconds = /^\d+$/.test(header ?? "") ? Number(header) : (Date.parse(header ?? "") - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}
