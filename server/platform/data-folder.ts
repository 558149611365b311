import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf, StartupError, systemCodeOf } from "./errors";

export interface DataFolder {
  databaseFile: string;
  secret: string;
  release(): void;
}

/** Takes the folder for this process alone, and sets it up on the first start. */
export function openDataFolder(folder: string, givenSecret: string | undefined): DataFolder {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A folder that holds other things is not ours to close; our files are private either way.
    if (fs.readdirSync(folder).length === 0) fs.chmodSync(folder, 0o700);
    fs.accessSync(folder, fs.constants.W_OK);
    const lock = lockFolder(folder);
    const databaseFile = databaseIn(folder);
    const secret = givenSecret ?? keptSecret(join(folder, "secret"), fs.existsSync(databaseFile));
    createPrivately(databaseFile);
    return { databaseFile, secret, release: () => lock.close() };
  } catch (error) {
    if (error instanceof StartupError) throw error;
    throw new StartupError(
      `The data folder ${folder} can't be written: ${messageOf(error)}. Fix that, or set TOOLGATE_DATA_DIR to another folder.`,
    );
  }
}

const databaseIn = (folder: string) => join(folder, "toolgate.db");

/** Finds what a server has set up, whether or not it is running. */
export function visitDataFolder(folder: string, givenSecret: string | undefined): DataFolder {
  const databaseFile = databaseIn(folder);
  if (!fs.existsSync(databaseFile)) {
    throw new StartupError(
      `There is no database in ${folder}. Give this command the server's TOOLGATE_DATA_DIR or DATABASE_URL.`,
    );
  }
  return { databaseFile, secret: givenSecret ?? keptSecret(join(folder, "secret"), true), release: () => undefined };
}

/** SQLite's own file lock, because the system lifts it however the process ends. */
function lockFolder(folder: string): Sqlite.Database {
  const file = join(folder, "lock");
  createPrivately(file);
  const lock = new Sqlite(file, { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    if (systemCodeOf(error) !== "SQLITE_BUSY") throw error;
    throw new StartupError(
      `Another Toolgate is using the data folder ${folder}. Stop it, or set TOOLGATE_DATA_DIR to another folder.`,
    );
  }
}

/** SQLite gives its side files the mode of the main one. */
function createPrivately(file: string): void {
  fs.closeSync(fs.openSync(file, "a", 0o600));
}

function keptSecret(file: string, hasDatabase: boolean): string {
  if (fs.existsSync(file)) return fs.readFileSync(file, "utf8").trim();
  if (hasDatabase) {
    throw new StartupError(
      `The database's secret is missing. Restore ${file}, or set TOOLGATE_SECRET to the secret that it was created with.`,
    );
  }
  const secret = randomBytes(32).toString("base64url");
  // Renamed into place, so a crash can't leave half a secret.
  fs.writeFileSync(`${file}.new`, `${secret}\n`, { mode: 0o600, flush: true });
  fs.renameSync(`${file}.new`, file);
  return secret;
}
