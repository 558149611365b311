import { ToolgateError } from "@/server/platform/errors";

/** The system did nothing, and the caller can mend the request. */
export const callersMistake = (message: string, details: Record<string, unknown> = {}) =>
  new ToolgateError("UPSTREAM_ERROR", message, { sent: false, ...details }, { fault: "caller" });

/** For a part of an answer that the system may refuse this account, and that the tool can do without. */
export function orNothing(error: unknown): undefined {
  if (error instanceof ToolgateError && error.code === "UPSTREAM_ERROR" && error.fault === "caller") return undefined;
  throw error;
}
