import type { Config } from "@/server/platform/config";
import { Keyring } from "@/server/platform/crypto/keyring";
import { digest } from "@/server/platform/crypto/tokens";
import { readState } from "@/server/platform/database/direct/database-state";
import type { DirectConnection, Table } from "@/server/platform/database/direct/direct-connection";
import { withConnection } from "@/server/platform/database/direct/with-connection";
import { addressOf, inspectDatabase, requireKeyId } from "@/server/platform/database/locate";
import { migrationsFolderOf, pendingMigrations } from "@/server/platform/database/migrations";
import { StartupError } from "@/server/platform/errors";
import * as secrets from "@/server/platform/root-secret";
import { approvalTokenOf } from "../consent/approvals/approval-token";
import { changeWhole, holdingFolder } from "./exclusively";
import { sealedColumnsOf } from "./sealed-columns";
import { tablesOf } from "./snapshot";

export interface Rotation {
  keyId: string;
  /** Absent if an earlier run had done it all. */
  resealed?: number;
  /** For a secret that is kept in the data folder: where the new one and the old one are. */
  files?: { next: string; earlier: string };
}

/** Rows are read on one connection while they are changed on the other. */
interface Work {
  reader: DirectConnection;
  writer: DirectConnection;
  earlier: Keyring;
  next: Keyring;
}

/** One transaction, so that the database has one secret whenever this is interrupted. */
export async function rotateSecret(config: Config, given: string | undefined): Promise<Rotation> {
  const state = await inspectDatabase(config);
  const keyId = requireKeyId(config, state);
  if (given && secrets.keyIdOf(given) === keyId) return { keyId };
  const earlier = new Keyring(secrets.requireSecret(config, keyId).value);
  if (config.secret && !given) {
    throw new StartupError(
      "Set TOOLGATE_NEW_SECRET to the secret that is to replace TOOLGATE_SECRET. Make one with `openssl rand -base64 32`, and store it first.",
    );
  }
  if (pendingMigrations(migrationsFolderOf("sqlite"), state.migrations).length > 0)
    throw new StartupError("The database is an older release's. Start and stop the server once, and try again.");

  const next = new Keyring(given ?? secrets.newRootSecret());
  const { dataDir } = config;
  const address = addressOf(config);
  return holdingFolder(config, async () => {
    // Before the commit, so that after a crash the server finds whichever secret the database names.
    if (!config.secret) secrets.setSecretAside(dataDir, next.rootSecret);
    const resealed = await changeWhole(config, (writer) =>
      withConnection(address, "read", (reader) => changeSecret({ reader, writer, earlier, next })),
    );
    if (!config.secret) secrets.keepSecret(dataDir, next.rootSecret);
    const files = { next: secrets.secretFileIn(dataDir), earlier: secrets.secretFileIn(dataDir, keyId) };
    return { keyId: next.keyId, resealed, files: config.secret ? undefined : files };
  });
}

async function changeSecret(work: Work): Promise<number> {
  const { reader, writer, earlier, next } = work;
  const state = await readState(writer);
  if (state.secretKeyId !== earlier.keyId) throw secrets.wrongSecret(String(state.secretKeyId));
  await writer.query(`UPDATE "Instance" SET "secretKeyId" = ?`, [next.keyId]);
  await reader.begin();
  // Or the file's free pages would keep what the earlier secret opens.
  if (writer.kind === "sqlite") await writer.run("PRAGMA secure_delete = ON");

  let resealed = 0;
  for (const { table, column } of sealedColumnsOf(tablesOf(state))) resealed += await reseal(work, table, column.name);

  for (const { id } of await writer.query<{ id: string }>(`SELECT "id" FROM "Approval"`))
    await writer.query(`UPDATE "Approval" SET "tokenHash" = ? WHERE "id" = ?`, [digest(approvalTokenOf(next, id)), id]);
  // Sessions' cookies no longer open. Lessons hold only keyed digests of their words, which can't be made again.
  await writer.run(`DELETE FROM "Session"; DELETE FROM "SearchLesson"`);
  return resealed;
}

async function reseal({ reader, writer, earlier, next }: Work, table: Table, name: string): Promise<number> {
  const key = table.columns.filter(({ isKey }) => isKey);
  const update = `UPDATE "${table.name}" SET "${name}" = ? WHERE ${key.map((one) => `"${one.name}" = ?`).join(" AND ")}`;
  let count = 0;
  for await (const rows of reader.read({ ...table, columns: [{ name, type: "text", isKey: false }, ...key] })) {
    for (const [sealed, ...keyValues] of rows) {
      // Anything else is empty, or opened under the earlier secret no more than it will under the next.
      if (typeof sealed !== "string" || !sealed.startsWith(`${earlier.keyId}.`)) continue;
      await writer.query(update, [next.reseal(sealed, earlier), ...keyValues]);
      count++;
    }
  }
  return count;
}
