import type { QueryError } from "mysql2";
import { messageOf, systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { invalidSql, refuse, rejectedLogin, stoppedByServer } from "../sql/refusals";

const isServerError = (error: unknown): error is QueryError & { errno: number } =>
  error instanceof Error && "sqlMessage" in error && "errno" in error;

/** A write's error may quote a duplicate key or a value, as may a trigger's. One about names doesn't. */
export function withoutValues(error: unknown): unknown {
  if (isServerError(error) && !error.sqlState?.startsWith("42"))
    error.message = `${error.code}, whose text is withheld since it may quote values that the access policy hides`;
  return error;
}

const [accessDenied, passwordExpired] = [1045, 1862];
const timeouts = [1317, 1969, 3024];
const privileges = [1044, 1142, 1143, 1227, 1345, 1370, 1792];
const passing = [1040, 1053, 1203, 1205, 1213, 1226];

export function explainMysql(error: unknown): Error | undefined {
  if (error instanceof Error && /public key/i.test(error.message) && !isServerError(error))
    return rejectedLogin(
      "it takes this user's password only over TLS. Turn on TLS, or add allowPublicKeyRetrieval=true to the address.",
    );
  // The driver replaces the code by which a certificate's fault is usually told.
  if (systemCodeOf(error) === "HANDSHAKE_SSL_ERROR" && /certificate/i.test(messageOf(error))) {
    const advice = "For a private authority, give its certificate as ca_certificate.";
    const message = `The database's certificate is not trusted: ${messageOf(error)}. ${advice}`;
    return new ToolgateError("UPSTREAM_ERROR", message, { sent: false });
  }
  if (!isServerError(error)) return undefined;
  const { errno, message, sqlState = "" } = error;
  const said = `MySQL said: ${message.replace(/\.$/, "")}.`;
  const details = { sqlstate: sqlState, errno };
  if (errno === accessDenied || errno === passwordExpired) return rejectedLogin(`${message}.`);
  if (timeouts.includes(errno)) return stoppedByServer(message);
  if (privileges.includes(errno)) return refuse(said, details);
  if (!passing.includes(errno) && !/^(08|70)/.test(sqlState)) return invalidSql(said, details);
  return new ToolgateError("UPSTREAM_ERROR", said, details, { retryable: true });
}
