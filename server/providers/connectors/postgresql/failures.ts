import pg from "pg";
import { ToolgateError } from "@/server/platform/errors";
import { invalidSql, refuse, rejectedLogin, stoppedByServer } from "../sql/refusals";

/** A write's error may quote the row that it failed on, as may a trigger's. One about names or constraints doesn't. */
export function withoutValues(error: unknown): unknown {
  if (error instanceof pg.DatabaseError && (error.where || !/^(23|25|40|42|5)/.test(error.code ?? ""))) {
    error.message = `error ${error.code}, whose text is withheld since it may quote values that the access policy hides`;
    error.hint = undefined;
  }
  return error;
}

/** An error's `detail` is never passed on, since it quotes rows. */
export function explainPostgres(error: unknown): Error | undefined {
  if (error instanceof Error && error.message.includes("client password must be"))
    return rejectedLogin("it asks for a password, and none was given.");
  if (!(error instanceof pg.DatabaseError)) return undefined;
  const { code = "", message, hint } = error;
  const said = `PostgreSQL said: ${message}.${hint ? ` ${hint}` : ""}`;
  const details = { sqlstate: code };
  if (code.startsWith("28")) return rejectedLogin(`${message}.`);
  if (code === "57014") return stoppedByServer(message);
  if (code === "42501" || code === "25006") return refuse(said, details);
  if (/^(0A|2[0-3BF]|3F|4[24]|54|P0|08P01)/.test(code)) return invalidSql(said, details);
  const retryable = /^(08|40|53|55P03|57)/.test(code);
  // Only a lost connection leaves it open whether a write was committed.
  return new ToolgateError("UPSTREAM_ERROR", said, { ...details, sent: /^(08|57)/.test(code) }, { retryable });
}
