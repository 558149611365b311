import { AuthenticationError, NetworkError, ProtocolError, ResponseError, TimeoutError } from "@platformatic/kafka";
import { causesOf, systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { callersMistake } from "../support/refusals";

const callersCodes =
  /AUTHORIZATION_FAILED|^INVALID_|^UNKNOWN_TOPIC|TOO_LARGE|OUT_OF_RANGE|^POLICY_|^GROUP_ID_NOT_FOUND/;
/** The leader has the message by then. */
const afterAppend =
  /^(REQUEST_TIMED_OUT|NOT_ENOUGH_REPLICAS_AFTER_APPEND|NOT_LEADER_OR_FOLLOWER|UNKNOWN_SERVER_ERROR)$/;

/** The client throws a whole reply for one failed part, such as a partition with no leader. */
export async function despite<Reply>(codes: RegExp, asking: Promise<Reply>): Promise<Reply> {
  try {
    return await asking;
  } catch (error) {
    const isTolerable =
      error instanceof ResponseError && error.errors.every((one: ProtocolError) => codes.test(String(one.apiId)));
    if (isTolerable) return error.response as Reply;
    throw error;
  }
}

export function explain(error: unknown, isSent: boolean): ToolgateError | undefined {
  const causes = causesOf(error);
  const refusal = causes.find((cause) => cause instanceof ProtocolError);
  const id = String(refusal?.apiId);
  const says = `Kafka answered ${id}: ${String(refusal?.serverErrorMessage ?? refusal?.message)}`;
  const details = { upstream_code: id, sent: isSent && afterAppend.test(id) };
  if (id === "UNSUPPORTED_SASL_MECHANISM" || id === "ILLEGAL_SASL_STATE")
    return callersMistake(`${says} Check the address's ?mechanism=, and that this port wants a password.`, details);
  if (
    id === "SASL_AUTHENTICATION_FAILED" ||
    (!refusal && causes.some((one) => one instanceof AuthenticationError && !one.cause))
  )
    return new ToolgateError("AUTH_EXPIRED", "Kafka rejects the user name or password for that mechanism.", {
      sent: false,
    });
  if (refusal && callersCodes.test(id)) return callersMistake(says, details);
  if (refusal) return new ToolgateError("UPSTREAM_ERROR", says, details, { retryable: refusal.canRetry === true });
  // The socket's own error says more.
  if (causes.some((cause) => /^(?!PLT_)/.test(systemCodeOf(cause) ?? "PLT_"))) return undefined;
  const lost = causes.find((cause) => cause instanceof NetworkError || cause instanceof TimeoutError);
  if (!lost) return undefined;
  const advice = "If the broker is up, check whether its port wants TLS (kafkas://) or a user name and password.";
  const message = `The connection to Kafka failed: ${lost.message.replace(/\.?$/, ".")} ${advice}`;
  return new ToolgateError("UPSTREAM_ERROR", message, { sent: isSent }, { retryable: true });
}
