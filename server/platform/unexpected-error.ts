import { isStorageFault } from "./database/storage-fault";
import { messageOf, ToolgateError } from "./errors";
import { newId } from "./ids";
import { logger } from "./logger";

/** An error that nobody planned for is logged, and its caller learns only an id: its text could hold anything. */
export function toToolgateError(error: unknown): ToolgateError {
  if (error instanceof ToolgateError) return error;
  if (isStorageFault(error)) return storageUnavailable(error);
  const errorId = newId();
  logger.error({ err: error, errorId }, "Unexpected error");
  const message = `Toolgate failed unexpectedly. The operator can find ${errorId} in the server's log.`;
  return new ToolgateError("INTERNAL_ERROR", message, { error_id: errorId });
}

let loggedMs = -Infinity;

function storageUnavailable(error: unknown): ToolgateError {
  // In an outage every request fails for the same reason.
  if (performance.now() - loggedMs > 1000) {
    loggedMs = performance.now();
    logger.error({ cause: messageOf(error) }, "Requests are refused, since the database can't be used");
  }
  const message =
    "Toolgate can't use its database just now; the operator can see why in the server's log. Retry shortly. " +
    "If you were changing a setting, look first whether it was saved.";
  return new ToolgateError("STORAGE_UNAVAILABLE", message, { retry_after_seconds: 1 });
}
