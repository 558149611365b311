import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config";
import { messageOf, StartupError } from "../errors";
import type { DatabaseAddress } from "./database";
import { readState, type DatabaseState } from "./direct/database-state";
import { withConnection } from "./direct/with-connection";

export type Place = Pick<Config, "databaseUrl" | "dataDir">;

export function addressOf({ databaseUrl, dataDir }: Place): DatabaseAddress {
  return databaseUrl
    ? { kind: "postgresql", location: databaseUrl }
    : { kind: "sqlite", location: join(dataDir, "toolgate.db") };
}

/** Never the address, which holds a password. */
export const describePlace = ({ databaseUrl, dataDir }: Place) =>
  databaseUrl ? "the PostgreSQL database of DATABASE_URL" : `the data folder ${dataDir}`;

export function cannotOpen({ databaseUrl, dataDir }: Place, error: unknown): StartupError {
  if (error instanceof StartupError) return error;
  const database = databaseUrl ? "The PostgreSQL database of DATABASE_URL" : `The database in ${dataDir}`;
  return new StartupError(`${database} can't be opened: ${messageOf(error)}.`);
}

/** Changes nothing, and creates nothing. */
export async function inspectDatabase(place: Place): Promise<DatabaseState> {
  const address = addressOf(place);
  if (address.kind === "sqlite" && !existsSync(address.location)) return { migrations: [] };
  return withConnection(address, "read", readState).catch((error: unknown) => Promise.reject(cannotOpen(place, error)));
}

/** For a command that works on what a server has set up. */
export function requireKeyId(place: Place, { secretKeyId }: DatabaseState): string {
  if (secretKeyId) return secretKeyId;
  throw new StartupError(
    `There is no database in ${place.databaseUrl ? "DATABASE_URL that Toolgate has used" : place.dataDir}. Give this command the server's TOOLGATE_DATA_DIR or DATABASE_URL.`,
  );
}
