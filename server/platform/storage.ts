import { join } from "node:path";
import type { Config } from "./config";
import { Keyring } from "./crypto/keyring";
import type { Database } from "./database/database";
import { messageOf, StartupError } from "./errors";
import { projectRoot } from "./project-root";

export interface Storage {
  database: Database;
  keyring: Keyring;
  close(): Promise<void>;
}

/** A visitor works beside the server: it takes no lock, and neither creates nor migrates anything. */
type Role = "server" | "visitor";

/** Opens and migrates the configured database. Only that database's driver is loaded. */
export async function openStorage({ databaseUrl, dataDir, secret }: Config, role: Role = "server"): Promise<Storage> {
  try {
    const storage =
      databaseUrl && secret ? await onPostgres(databaseUrl, secret, role) : await onSqlite(dataDir, secret, role);
    await checkSecret(storage);
    return storage;
  } catch (error) {
    if (error instanceof StartupError) throw error;
    const place = databaseUrl ? "The PostgreSQL database of DATABASE_URL" : `The database in ${dataDir}`;
    throw new StartupError(`${place} can't be opened: ${messageOf(error)}.`);
  }
}

const migrationsOf = (kind: Database["kind"], role: Role) =>
  role === "server" ? join(projectRoot, "prisma", "migrations", kind) : undefined;

async function onPostgres(url: string, secret: string, role: Role): Promise<Storage> {
  const { openPostgres } = await import("./database/postgresql/open-postgres");
  const database = await openPostgres(url, migrationsOf("postgresql", role));
  return { database, keyring: new Keyring(secret), close: () => database.close() };
}

async function onSqlite(dataDir: string, secret: string | undefined, role: Role): Promise<Storage> {
  const { openDataFolder, visitDataFolder } = await import("./data-folder");
  const { openSqlite } = await import("./database/sqlite/open-sqlite");
  const folder = (role === "server" ? openDataFolder : visitDataFolder)(dataDir, secret);
  const database = openSqlite(folder.databaseFile, migrationsOf("sqlite", role));
  return { database, keyring: new Keyring(folder.secret), close: () => database.close().then(() => folder.release()) };
}

/** With another secret no credential would open, and new ones would be sealed under a second key. */
async function checkSecret({ database, keyring }: Storage): Promise<void> {
  const instance = await database.client.instance.upsert({
    where: { id: 1 },
    create: { id: 1, secretKeyId: keyring.keyId },
    // An update that is not empty makes this one atomic statement, which replicas can race on.
    update: { id: 1 },
  });
  if (instance.secretKeyId !== keyring.keyId) {
    throw new StartupError(
      "The database was created with another root secret. Set TOOLGATE_SECRET to that one, or restore the data folder's secret file.",
    );
  }
}
