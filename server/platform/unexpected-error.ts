import { ToolgateError } from "./errors";
import { newId } from "./ids";
import { logger } from "./logger";

/** An error that nobody planned for is logged, and its caller learns only an id: its text could hold anything. */
export function toToolgateError(error: unknown): ToolgateError {
  if (error instanceof ToolgateError) return error;
  const errorId = newId();
  logger.error({ err: error, errorId }, "Unexpected error");
  const message = `Toolgate failed unexpectedly. The operator can find ${errorId} in the server's log.`;
  return new ToolgateError("INTERNAL_ERROR", message, { error_id: errorId });
}
