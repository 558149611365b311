import fs from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf, StartupError, systemCodeOf } from "./errors";

/** Takes the folder for this process alone, and makes it if need be. Answers the function that lets it go. */
export function takeDataFolder(folder: string): () => void {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A folder that holds other things is not ours to close; our files are private either way.
    if (fs.readdirSync(folder).length === 0) fs.chmodSync(folder, 0o700);
    fs.accessSync(folder, fs.constants.W_OK);
    const lock = lockFolder(folder);
    return () => lock.close();
  } catch (error) {
    if (systemCodeOf(error) === "SQLITE_BUSY") throw new FolderInUse(folder);
    throw new StartupError(
      `The data folder ${folder} can't be written: ${messageOf(error)}. Fix that, or set TOOLGATE_DATA_DIR to another folder.`,
    );
  }
}

export class FolderInUse extends StartupError {
  constructor(folder: string) {
    super(`Another Toolgate is using the data folder ${folder}. Stop it, or set TOOLGATE_DATA_DIR to another folder.`);
  }
}

/** SQLite's own file lock, because the system lifts it however the process ends. */
function lockFolder(folder: string): Sqlite.Database {
  const file = join(folder, "lock");
  createPrivately(file);
  const lock = new Sqlite(file, { timeout: 0 });
  lock.pragma("journal_mode = MEMORY");
  return lock.exec("BEGIN EXCLUSIVE");
}

/** SQLite gives its side files the mode of the main one. */
export function createPrivately(file: string): void {
  fs.closeSync(fs.openSync(file, "a", 0o600));
}
