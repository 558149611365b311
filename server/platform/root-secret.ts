import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import type { Config } from "./config";
import { Keyring } from "./crypto/keyring";
import { StartupError } from "./errors";
import { syncFolderOf } from "./sync-folder";

// The data folder's `secret` is the one in use. Any other that it has held is `secret.ID`, for the backups made with it.

export interface RootSecret {
  value: string;
  /** Absent if it is TOOLGATE_SECRET. */
  file?: string;
}

export const minSecretCharacters = 32;

export const newRootSecret = () => randomBytes(32).toString("base64url");
export const keyIdOf = (secret: string) => new Keyring(secret).keyId;
export const secretFileIn = (folder: string, keyId?: string) => join(folder, keyId ? `secret.${keyId}` : "secret");

const readIfThere = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim() : undefined);

export function findKeptSecret(folder: string, keyId: string): RootSecret | undefined {
  for (const file of [secretFileIn(folder), secretFileIn(folder, keyId)]) {
    const value = readIfThere(file);
    if (value !== undefined && keyIdOf(value) === keyId) return { value, file };
  }
  return undefined;
}

export function wrongSecret(keyId: string): StartupError {
  return new StartupError(
    `The database is sealed with another root secret, whose id is ${keyId}. Set TOOLGATE_SECRET to that one, or restore the data folder's secret file. Nothing was changed.`,
  );
}

/** The secret that a database names, from the settings or else the data folder. */
export function requireSecret({ secret, dataDir }: Pick<Config, "secret" | "dataDir">, keyId: string): RootSecret {
  const found = secret ? { value: secret } : findKeptSecret(dataDir, keyId);
  if (found && keyIdOf(found.value) === keyId) return found;
  if (secret || fs.existsSync(secretFileIn(dataDir))) throw wrongSecret(keyId);
  throw new StartupError(
    `The database's secret is missing. Restore ${secretFileIn(dataDir)}, or set TOOLGATE_SECRET to the secret that it was created with.`,
  );
}

/** For a database that names none yet. */
export const firstSecret = (folder: string): string => readIfThere(secretFileIn(folder)) ?? newRootSecret();

/** Keeps a secret under its id, where it is found if a database or a backup names it. Answers the file. */
export function setSecretAside(folder: string, secret: string): string {
  const file = secretFileIn(folder, keyIdOf(secret));
  // Renamed into place, so a crash can't leave half a secret.
  fs.writeFileSync(`${file}.new`, `${secret}\n`, { mode: 0o600, flush: true });
  fs.renameSync(`${file}.new`, file);
  syncFolderOf(file);
  return file;
}

/** Makes it the folder's secret. No earlier one is lost. */
export function keepSecret(folder: string, secret: string): void {
  const file = secretFileIn(folder);
  const earlier = readIfThere(file);
  if (earlier === secret) return;
  if (earlier) setSecretAside(folder, earlier);
  fs.renameSync(setSecretAside(folder, secret), file);
  syncFolderOf(file);
}
