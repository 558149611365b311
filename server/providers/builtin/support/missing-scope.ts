import { ToolgateError } from "@/server/platform/errors";

/** For a probe. A key that is told which permission it lacks has been recognized, so that refusal is its answer. */
export function keepMissingScope(error: unknown): ToolgateError {
  if (error instanceof ToolgateError && error.details.reason === "missing_scope") return error;
  throw error;
}
