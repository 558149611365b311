import type { Config } from "@/server/platform/config";
import { migrationsFolderOf, pendingMigrations } from "@/server/platform/database/migrations";
import { StartupError } from "@/server/platform/errors";
import { findKeptSecret, keepSecret, keyIdOf, setSecretAside } from "@/server/platform/root-secret";
import { decodeBackup, type BackupHeader } from "./backup-file";
import { holdingFolder } from "./exclusively";
import { loadSnapshot, type LoadOptions } from "./load-snapshot";
import type { Batch } from "./snapshot";

export interface RestoreOptions extends LoadOptions {
  /** From a file that the operator named. */
  secret?: string;
}

/** TOOLGATE_SECRET comes first, as the server will be started with it. */
function secretOf(config: Config, { secretKeyId, rootSecret }: BackupHeader, given: string | undefined): string {
  const secret = config.secret ?? given ?? rootSecret ?? findKeptSecret(config.dataDir, secretKeyId)?.value;
  if (secret !== undefined && keyIdOf(secret) === secretKeyId) return secret;
  const problem =
    secret === undefined
      ? `The backup opens only with the root secret that it was made with, whose id is ${secretKeyId}`
      : `The backup was made with another root secret: its id is ${secretKeyId}, and the given one's is ${keyIdOf(secret)}`;
  const step = config.secret
    ? `Set TOOLGATE_SECRET to that one${rootSecret ? ", which is `rootSecret` in the file's second line" : ""}`
    : "Give the old data folder's `secret` with --secret-file, or set TOOLGATE_SECRET";
  throw new StartupError(`${problem}. ${step}. Nothing was changed.`);
}

async function openBackup(config: Config, source: AsyncIterable<Buffer>, options: RestoreOptions) {
  const backup = await decodeBackup(source);
  const { header } = backup;
  pendingMigrations(migrationsFolderOf("sqlite"), header.migrations, "The backup");
  const secret = secretOf(config, header, options.secret);
  return { header, secret, batches: backup.batches(secret) };
}

/** Reads all of it, and touches no database. */
export async function verifyBackup(config: Config, source: AsyncIterable<Buffer>, options: RestoreOptions) {
  const { header, batches } = await openBackup(config, source, options);
  let rows = 0;
  for await (const batch of batches) rows += batch.rows.length;
  return { rows, createdAt: header.createdAt };
}

export async function restore(config: Config, source: AsyncIterable<Buffer>, options: RestoreOptions) {
  const { header, secret, batches } = await openBackup(config, source, options);
  const needsSecretFile = config.secret === undefined;
  // Before the commit, so that no crash leaves a database without its secret, and not for one that is refused.
  async function* thenSecret(): AsyncGenerator<Batch> {
    yield* batches;
    if (needsSecretFile && !findKeptSecret(config.dataDir, header.secretKeyId)) setSecretAside(config.dataDir, secret);
  }
  return holdingFolder(config, async () => {
    const loaded = await loadSnapshot(config, { ...header, batches: thenSecret() }, options);
    if (needsSecretFile) keepSecret(config.dataDir, secret);
    return { ...loaded, createdAt: header.createdAt };
  });
}
