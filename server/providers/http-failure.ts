import { ToolgateError } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import type { OutboundReply } from "@/server/platform/outbound/exchange";
import { shorten } from "@/server/platform/text";
import { isDeclinedPayment, limitInWords, readBodyBytes, statementOf, type Statement } from "./failure-words";
import { readPayload } from "./payload";
import type { UpstreamTarget } from "./provider";
import { askedWait, hasNoCallsLeft, headerOf, resetWait } from "./retry-wait";
import { demandFailure, demandInReply } from "./x402/demand";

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
  /** The upstream says that the request did nothing. */
  didNothing?: boolean;
}

/** APIs answer these for a limit too, so the body has to tell. */
const ambiguousStatuses = new Set([400, 403, 503]);

/** From status, headers and body. `sent` is the call's arguments, whose echo in the body means nothing. */
export function diagnose({ status, headers, body }: OutboundReply, sent?: Json): Diagnosis {
  const challenge = headerOf(headers, "www-authenticate");
  if ((status === 401 || status === 403) && /\berror="?insufficient_scope/i.test(challenge)) {
    const [, quoted, bare] = /\bscope=(?:"([^"]*)"|([^\s,]+))/i.exec(challenge) ?? [];
    return { kind: "scope", missingScopes: (quoted ?? bare)?.split(" ").filter(Boolean) };
  }
  if (status === 401) return { kind: "credential" };
  const start = body.subarray(0, readBodyBytes).toString();
  // The start of a long JSON body can't be told into what explains and what echoes.
  const statement = statementOf(body.length > readBodyBytes && /^\s*[{[]/.test(start) ? null : readPayload(start));
  const isThrottled = status === 403 && (hasNoCallsLeft(headers) || askedWait(headers) !== undefined);
  const diagnosis = diagnoseStatement(isThrottled ? 429 : status, statement, sent);
  return { ...diagnosis, retryAfterSeconds: askedWait(headers) ?? diagnosis.retryAfterSeconds };
}

/** The part of a diagnosis that HTTP and MCP share. An MCP server's failure may have no status. */
export function diagnoseStatement(status: number | undefined, statement: Statement, sent?: Json): Diagnosis {
  const retryAfterSeconds = statement.waitSeconds;
  if (status === 402 && !isDeclinedPayment(statement)) return { kind: "plan_limit", retryAfterSeconds };
  const mayBeLimit = status === undefined || status === 429 || ambiguousStatuses.has(status);
  const limit = mayBeLimit ? limitInWords(statement, status === 429, sent) : undefined;
  if (limit) return { ...limit, retryAfterSeconds };
  if (status === undefined) return { kind: "upstream", retryable: false };
  if (status >= 400 && status < 500 && status !== 408) return { kind: "caller" };
  return { kind: "upstream", retryAfterSeconds, retryable: isTransient(status) };
}

/** 501 and 505 say that it never will. */
const isTransient = (status: number) => status === 408 || (status >= 500 && status !== 501 && status !== 505);

export const isLimit = ({ kind }: Diagnosis) => kind === "rate_limit" || kind === "plan_limit";

/** Classifies an upstream's failure, alike for every provider. Its body is kept whole in the details. */
export function failureOf(reply: OutboundReply, target: UpstreamTarget, diagnosis = diagnose(reply)): ToolgateError {
  const { status, headers } = reply;
  const { kind, says, retryable } = diagnosis;
  const answered = `${target.url.origin} answered HTTP ${status}${says ? ` (${excerpt(says)})` : ""}`;
  const details = { upstream_status: status, upstream_body: readPayload(new TextDecoder().decode(reply.body)) };
  const demand = demandInReply(reply, details.upstream_body);
  if (demand) return demandFailure(reply.foreignOrigin ?? target.url.origin, demand, details);
  const wait = diagnosis.retryAfterSeconds ?? askedWait(headers);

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
    case "rate_limit":
    case "plan_limit": {
      // The short window of the headers says nothing of a plan's, unless it is the one that ran out.
      const reset = kind === "rate_limit" || hasNoCallsLeft(headers) ? resetWait(headers) : undefined;
      return limitFailure(answered, { ...diagnosis, retryAfterSeconds: wait ?? reset }, details);
    }
    case "caller":
      return new ToolgateError("UPSTREAM_ERROR", `${answered}. ${seeBody}`, details, { fault: "caller", retryable });
    case "upstream":
      return new ToolgateError(
        "UPSTREAM_ERROR",
        `${answered}. ${seeBody}`,
        { ...details, retry_after_seconds: wholeSeconds(wait), sent: !diagnosis.didNothing },
        { retryable: retryable ?? isTransient(status) },
      );
  }
}

/** Cut between words: masking comes later, and would not know half a credential. */
const excerpt = (text: string) => shorten(text, 500).replace(/\S*…$/, "…");

const seeBody = "Its answer is in details.upstream_body.";

/** Rounded up, so that nobody comes back too soon. */
export const wholeSeconds = (seconds: number | undefined) => seconds && Math.max(0, Math.ceil(seconds));

/** `answered` says who answered what. */
export function limitFailure(answered: string, diagnosis: Diagnosis, details: object): ToolgateError {
  const seconds = wholeSeconds(diagnosis.retryAfterSeconds);
  const waiting = { ...details, retry_after_seconds: seconds };
  const retry = seconds === undefined ? undefined : `Retry in ${seconds} second${seconds === 1 ? "" : "s"}.`;
  if (diagnosis.kind === "rate_limit") {
    const message = `${answered}: it is limiting calls. ${retry ?? "Retry later."}`;
    return new ToolgateError("UPSTREAM_RATE_LIMITED", message, waiting);
  }
  const message = `${answered}: the account's plan or balance there is used up. ${retry ?? "Calling again soon won't help."}`;
  return new ToolgateError("UPSTREAM_PLAN_LIMIT", message, waiting, { retryable: diagnosis.retryable });
}
