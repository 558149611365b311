import type { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";

/** What later pages need in order to agree with the first. Times are in milliseconds. */
export interface Snapshot {
  asOf: number;
  total: number;
  /** The last row shown. */
  after?: { startedAt: number; id: string };
}

const lifetimeMs = 5 * 60 * 1000;

// Sealed to the caller and the query, so it can't be forged or carried to another.

export function writeCursor(keyring: Keyring, query: string, snapshot: Snapshot): string {
  return keyring.seal(JSON.stringify(snapshot), `log cursor ${query}`);
}

export function readCursor(keyring: Keyring, query: string, cursor: string): Snapshot {
  let snapshot: Snapshot;
  try {
    snapshot = JSON.parse(keyring.open(cursor, `log cursor ${query}`)) as Snapshot;
  } catch {
    throw new ToolgateError(
      "INVALID_CURSOR",
      "The cursor is not from this query. Send the same parameters as for the first page.",
    );
  }
  if (Date.now() - snapshot.asOf > lifetimeMs) {
    throw new ToolgateError("CURSOR_EXPIRED", "A cursor lasts five minutes. Start again from the first page.");
  }
  return snapshot;
}
