import { ToolgateError } from "@/server/platform/errors";
import { shorten } from "@/server/platform/text";

const refusedKey =
  /^(UnrecognizedClient|InvalidSignature|IncompleteSignature|SignatureDoesNotMatch|InvalidAccessKeyId|InvalidClientTokenId|InvalidToken|ExpiredToken)/;
const throttled = /^(Throttl|TooManyRequests|SlowDown|ProvisionedThroughputExceeded|RequestLimitExceeded)/;

const statusOf = (error: unknown) =>
  (error as { $metadata?: { httpStatusCode?: number } } | undefined)?.$metadata?.httpStatusCode;

export function explainAwsError(error: unknown): ToolgateError | undefined {
  const status = statusOf(error);
  if (!(error instanceof Error) || status === undefined) return undefined;
  const { name } = error;
  // The answer to a HEAD request has no text, and the SDK fills in this one.
  const reason = error.message === "UnknownError" ? "." : `: ${shorten(error.message, 1000)}`;
  const said = `AWS answered ${name} (${status})${reason}`;
  const details = { upstream_status: status, upstream_code: name };
  if (refusedKey.test(name)) return new ToolgateError("AUTH_EXPIRED", said, { ...details, sent: false });
  if (throttled.test(name)) return new ToolgateError("UPSTREAM_RATE_LIMITED", said, { ...details, sent: false });
  // Outside 3xx and 4xx, a write may have run.
  if (status >= 500 || status < 300)
    return new ToolgateError("UPSTREAM_ERROR", said, { ...details, sent: true }, { retryable: status >= 500 });
  const advice = status === 301 ? " The bucket is in another region, which needs a service of its own." : "";
  return new ToolgateError("UPSTREAM_ERROR", said + advice, details, { fault: "caller" });
}

/** AWS checks a key's signature before its rights, so a key that may list nothing is proven too. */
export async function proveKey(listing: Promise<unknown>, right: string): Promise<{ warnings?: string[] }> {
  try {
    await listing;
    return {};
  } catch (error) {
    if (!(error instanceof Error && error.name.startsWith("AccessDenied"))) throw error;
    return { warnings: [`The key is valid, but its policy doesn't allow ${right}.`] };
  }
}
