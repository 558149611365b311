import { ToolgateError } from "@/server/platform/errors";
import type { OutboundReply } from "@/server/platform/outbound/exchange";
import { readPayload } from "./payload";
import type { UpstreamTarget } from "./provider";

/** Classifies an upstream's error status, alike for every provider. Its body is kept whole in the details. */
export function failureOf(reply: OutboundReply, target: UpstreamTarget): ToolgateError {
  const { status } = reply;
  const answered = `${target.url.origin} answered HTTP ${status}`;
  const details = { upstream_status: status, upstream_body: readPayload(new TextDecoder().decode(reply.body)) };

  if (status === 401) {
    const { headers, query } = target.credential;
    return Object.keys({ ...headers, ...query }).length > 0
      ? new ToolgateError(
          "AUTH_EXPIRED",
          `${answered}: it rejects the service's credential. An admin can replace it.`,
          details,
        )
      : new ToolgateError("AUTH_REQUIRED", `${answered}: it needs a credential. An admin can add one.`, details);
  }
  if (status === 429) {
    const seconds = secondsToWait(reply.headers["retry-after"]);
    const advice = seconds === undefined ? "Retry later." : `Retry in ${seconds} seconds.`;
    return new ToolgateError("UPSTREAM_RATE_LIMITED", `${answered}: it is limiting calls. ${advice}`, {
      ...details,
      retry_after_seconds: seconds,
    });
  }
  const message = `${answered}. Its answer is in details.upstream_body.`;
  return status >= 400 && status < 500
    ? new ToolgateError("UPSTREAM_ERROR", message, details, { fault: "caller" })
    : new ToolgateError("UPSTREAM_ERROR", message, { ...details, sent: true }, { retryable: status >= 502 });
}

/** `Retry-After` is a number of seconds or a date. */
function secondsToWait(header: string | undefined): number | undefined {
  const seconds = /^\d+$/.test(header ?? "") ? Number(header) : (Date.parse(header ?? "") - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}
