import type { Config } from "./config";
import { Keyring } from "./crypto/keyring";
import type { Database } from "./database/database";
import { addressOf, cannotOpen, inspectDatabase, requireKeyId } from "./database/locate";
import { migrationsFolderOf } from "./database/migrations";
import { firstSecret, keepSecret, requireSecret, wrongSecret } from "./root-secret";

export interface Storage {
  database: Database;
  keyring: Keyring;
  close(): Promise<void>;
}

/** A visitor works beside the server: it takes no lock, and neither creates nor migrates anything. */
type Role = "server" | "visitor";

/** Opens and migrates the configured database. Only that database's driver is loaded. */
export async function openStorage(config: Config, role: Role = "server"): Promise<Storage> {
  try {
    return await (role === "server" ? openAsServer(config) : openAsVisitor(config));
  } catch (error) {
    throw cannotOpen(config, error);
  }
}

async function openAsServer(config: Config): Promise<Storage> {
  const { kind, location } = addressOf(config);
  const folder = kind === "sqlite" ? await import("./data-folder") : undefined;
  const release = folder?.takeDataFolder(config.dataDir);
  // Before any migration, so that a database that is refused stays as it was.
  const { secretKeyId } = await inspectDatabase(config);
  const secret = secretKeyId
    ? requireSecret(config, secretKeyId).value
    : (config.secret ?? firstSecret(config.dataDir));
  if (!config.secret) keepSecret(config.dataDir, secret);
  folder?.createPrivately(location);
  const database = await openDatabase(config, migrationsFolderOf(kind));
  const keyring = new Keyring(secret);
  await claimForSecret(database, keyring);
  return { database, keyring, close: () => database.close().then(release) };
}

async function openAsVisitor(config: Config): Promise<Storage> {
  const secret = requireSecret(config, requireKeyId(config, await inspectDatabase(config)));
  const database = await openDatabase(config);
  return { database, keyring: new Keyring(secret.value), close: () => database.close() };
}

async function openDatabase(config: Config, migrationsFolder?: string): Promise<Database> {
  const { kind, location } = addressOf(config);
  return kind === "sqlite"
    ? (await import("./database/sqlite/open-sqlite")).openSqlite(location, migrationsFolder)
    : (await import("./database/postgresql/open-postgres")).openPostgres(location, migrationsFolder);
}

/** Since the inspection, another replica may have claimed it, or its secret may have been rotated. */
async function claimForSecret({ client }: Database, { keyId }: Keyring): Promise<void> {
  const { secretKeyId } = await client.instance.upsert({
    where: { id: 1 },
    create: { id: 1, secretKeyId: keyId },
    // An update that is not empty makes this one atomic statement, which replicas can race on.
    update: { id: 1 },
  });
  if (secretKeyId !== keyId) throw wrongSecret(secretKeyId);
}
