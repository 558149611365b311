import { systemCodeOf } from "../errors";

/** The database's server gives no answer, or a connection to it has broken. */
export class DatabaseUnreachable extends Error {}

const faultCodes = [
  // Prisma: unreachable, timed out, closed, no connection or transaction in time, too many connections.
  /^P(100[128]|1017|2024|2028|2037)$/,
  // PostgreSQL: a broken connection, out of resources, shutting down, an I/O error, a standby, a transaction left idle.
  /^(08...|53...|57P0.|58...|25006|25P03)$/,
  /^SQLITE_(FULL|IOERR|CANTOPEN|READONLY)/,
];
// These come with no code, from the drivers or from the record writer's thread.
const faultMessages =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect|Query read timeout|database or disk is full|disk I\/O error|The record writer stopped)/;

interface Wrapped {
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
  originalCode?: string;
}

/** Whether the database failed for a reason that is not the query's, so that the same query may work later. */
export function isStorageFault(error: unknown): boolean {
  if (typeof error !== "object" || error === null) return false;
  if (error instanceof DatabaseUnreachable || (error instanceof Error && faultMessages.test(error.message)))
    return true;
  const { cause, meta, originalCode } = error as Wrapped;
  const code = originalCode ?? systemCodeOf(error) ?? "";
  return faultCodes.some((codes) => codes.test(code)) || isStorageFault(meta?.driverAdapterError ?? cause);
}
