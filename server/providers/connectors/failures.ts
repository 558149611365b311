import {
  causesOf,
  messageOf,
  systemCodeOf,
  ToolgateError,
  toolgateErrorIn,
  withDetails,
} from "@/server/platform/errors";
import { describeFailure } from "@/server/platform/outbound/exchange";
import { shorten } from "@/server/platform/text";
import type { Connector } from "./connector";
import { connectorLimits } from "./limits";

const neverConnected = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL)$/;
const badCertificate = /CERT|^UNABLE_TO_(VERIFY|GET_ISSUER)/;
const adviceOnTrust = "For a private authority, give its certificate as ca_certificate.";
const brokenOff = /^(ECONNRESET|EPIPE|ETIMEDOUT|ECONNABORTED)$/;

function fromNetwork(causes: Error[], peer: string, hasStarted: boolean): ToolgateError | undefined {
  const withCode = (pattern: RegExp) => causes.find((cause) => pattern.test(systemCodeOf(cause) ?? ""));
  const untrusted = withCode(badCertificate);
  if (untrusted) {
    const message = `The certificate of ${peer} is not trusted: ${untrusted.message}. ${adviceOnTrust}`;
    return new ToolgateError("UPSTREAM_ERROR", message, { sent: false, cause: systemCodeOf(untrusted) });
  }
  const unreached = withCode(neverConnected);
  const cause = unreached ?? withCode(brokenOff);
  return cause && describeFailure(cause, { origin: peer }, hasStarted && !unreached);
}

/** Whatever a connector threw, as its caller is told it. With `hasStarted`, a write may have reached the system. */
export function explainFailure(
  error: unknown,
  connector: Pick<Connector, "explain">,
  peer: string,
  hasStarted: boolean,
): ToolgateError {
  const known = toolgateErrorIn(error) ?? connector.explain?.(error);
  if (!(known instanceof ToolgateError))
    return (
      fromNetwork(causesOf(error), peer, hasStarted) ??
      new ToolgateError("UPSTREAM_ERROR", `${peer} failed: ${shorten(messageOf(error), 2000)}`, { sent: hasStarted })
    );
  if (known.code === "ADDRESS_NOT_ALLOWED") return withDetails(known, { sent: false });
  if (badCertificate.test(String(known.details.cause)) && !known.message.includes(adviceOnTrust))
    return new ToolgateError(known.code, `${known.message} ${adviceOnTrust}`, known.details);
  if (known.code !== "UPSTREAM_TIMEOUT" || !hasStarted || known.message.includes("timeout_seconds")) return known;
  const advice = `Narrow the request, or raise timeout_seconds (up to ${connectorLimits.mostSeconds}).`;
  return new ToolgateError(known.code, `${known.message} ${advice}`, { sent: true, ...known.details }, known);
}
