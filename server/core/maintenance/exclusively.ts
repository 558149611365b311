import { setTimeout as sleep } from "node:timers/promises";
import { createPrivately, FolderInUse, takeDataFolder } from "@/server/platform/data-folder";
import { maintenanceName, type DirectConnection } from "@/server/platform/database/direct/direct-connection";
import { withConnection } from "@/server/platform/database/direct/with-connection";
import { addressOf, describePlace, type Place } from "@/server/platform/database/locate";
import { StartupError } from "@/server/platform/errors";

// A stopped server's connections take a moment to go.
const [looks, pauseMs] = [10, 100];

const stillRunning = (place: Place) =>
  new StartupError(`Toolgate is running on ${describePlace(place)}. Stop every server first. Nothing was changed.`);

/** No server can start on a data folder until `work` ends. */
export async function holdingFolder<T>(place: Place, work: () => Promise<T>): Promise<T> {
  if (place.databaseUrl) return work();
  let release: () => void;
  try {
    release = takeDataFolder(place.dataDir);
  } catch (error) {
    throw error instanceof FolderInUse ? stillRunning(place) : error;
  }
  return work().finally(release);
}

// An `application_name` in DATABASE_URL replaces Toolgate's own, for the servers and for this connection alike.
const servers = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
  AND application_name IN ('toolgate', nullif(current_setting('application_name'), '${maintenanceName}'))`;

async function requireNoServer(place: Place, connection: DirectConnection): Promise<void> {
  for (let look = 1; (await connection.query(servers)).length > 0; look++) {
    if (look === looks) throw stillRunning(place);
    await sleep(pauseMs);
    await connection.run("SELECT pg_stat_clear_snapshot()");
  }
}

/** One transaction, with no server beside it. For SQLite, the caller is `holdingFolder`. */
export function changeWhole<T>(place: Place, work: (connection: DirectConnection) => Promise<T>): Promise<T> {
  const address = addressOf(place);
  if (address.kind === "sqlite") createPrivately(address.location);
  return withConnection(address, "write", async (connection) => {
    await connection.begin();
    if (address.kind === "postgresql") await requireNoServer(place, connection);
    const result = await work(connection);
    await connection.run("COMMIT");
    return result;
  });
}
