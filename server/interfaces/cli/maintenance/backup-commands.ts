import { createReadStream, existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import { backUp } from "@/server/core/maintenance/back-up";
import type { Loaded } from "@/server/core/maintenance/load-snapshot";
import { moveToPostgresql } from "@/server/core/maintenance/move-to-postgresql";
import { restore, verifyBackup } from "@/server/core/maintenance/restore";
import { readConfig } from "@/server/platform/config";
import { describePlace } from "@/server/platform/database/locate";
import { systemCodeOf } from "@/server/platform/errors";
import { Failure } from "../failure";
import { note, print } from "../output/print";
import { withProgress } from "../output/progress";
import { requireWritable, saveFile } from "../output/save-file";
import { readText } from "../read-source";

const replaceNulHelp = "Put U+FFFD in place of a NUL in a text, which PostgreSQL can't store";
const counted = (count: number) => count.toLocaleString("en");
const refusal = (message: string) => new Failure("INVALID_ARGUMENTS", message);

/** For other commands a closed pipe is no failure. */
function failIfUnread(error: unknown): never {
  throw systemCodeOf(error) === "EPIPE" ? new Failure("FAILED", "The backup's reader left before its end.") : error;
}

export function defineBackup(command: Command): void {
  command
    .argument("<file>", "A new file, or - for stdout")
    .option("--with-secret", "Put the root secret in it, so that whoever has the file can read every credential")
    .action(async (file: string, { withSecret = false }: { withSecret?: boolean }) => {
      if (file === "-" && process.stdout.isTTY) throw refusal("A backup is no text. Name a file, or redirect it.");
      requireWritable(file);
      if (file !== "-" && statSync(file, { throwIfNoEntry: false })?.isFile())
        throw refusal(`${file} exists, and a backup replaces nothing. Give a new name.`);
      const save = (bytes: AsyncIterable<Buffer>) => saveFile(file, bytes, { isPrecious: true }).catch(failIfUnread);
      const made = await withProgress("Backing up", () => backUp(readConfig(process.env), withSecret, save));
      if (file !== "-") print(`Backed up ${counted(made.rows)} rows to ${file}.`);
      note(
        withSecret
          ? "The backup holds the root secret. Whoever has it can read every credential, so guard it like one."
          : `The backup is encrypted, and opens only with the root secret in ${made.secretFile ?? "TOOLGATE_SECRET"} (id ${made.secretKeyId}). Keep a copy of that secret off this machine, apart from the backup.`,
      );
    });
}

function tellOf({ replaced, migrated }: Loaded): void {
  if (replaced > 0) note(`Texts in which a NUL became U+FFFD: ${counted(replaced)}.`);
  if (migrated.length > 0) note(`The data was an older release's, and has had ${migrated.join(", ")}.`);
}

export function defineRestore(command: Command): void {
  command
    .argument("<file>", "What `toolgate backup` wrote, or - for stdin")
    .option("--secret-file <path>", "Holds the root secret that it was made with, where TOOLGATE_SECRET is not set")
    .option("--check", "Only check that it opens and is whole. Safe beside a running server")
    .option("--replace-nul", replaceNulHelp)
    .action(async (file: string, given: { secretFile?: string; check?: boolean; replaceNul?: boolean }) => {
      if (file !== "-" && !existsSync(file)) throw refusal(`There is no file ${file}.`);
      const config = readConfig(process.env);
      const options = { ...given, secret: given.secretFile && (await readText(given.secretFile)).trim() };
      const open = () => (file === "-" ? process.stdin : createReadStream(file));
      // A pipe can be read only once. Its faults are found inside the transaction.
      if (given.check || (file !== "-" && statSync(file).isFile())) {
        const { rows, createdAt } = await withProgress("Checking", () => verifyBackup(config, open(), options));
        if (given.check) return print(`The backup of ${createdAt} opens, and its ${counted(rows)} rows are whole.`);
      }
      const restored = await withProgress("Restoring", () => restore(config, open(), options));
      print(`Restored ${counted(restored.rows)} rows, as of ${restored.createdAt}, to ${describePlace(config)}.`);
      tellOf(restored);
    });
}

export function defineMove(command: Command): void {
  command.option("--replace-nul", replaceNulHelp).action(async (options: { replaceNul?: boolean }) => {
    // The server demands TOOLGATE_SECRET beside DATABASE_URL, but here the folder's secret will do.
    const { DATABASE_URL = "", ...others } = process.env;
    const target = DATABASE_URL.trim();
    if (!/^postgres(ql)?:\/\//i.test(target))
      throw refusal("Set DATABASE_URL to the empty database to move to, such as postgresql://user@host/toolgate.");
    const config = readConfig(others);
    const moved = await withProgress("Moving", () => moveToPostgresql(config, target, options));
    print(`Copied ${counted(moved.rows)} rows to PostgreSQL. Each of ${moved.tables} tables reads back the same.`);
    tellOf(moved);
    const secret = moved.secretFile ? `TOOLGATE_SECRET set to what ${moved.secretFile} holds` : "TOOLGATE_SECRET";
    note(
      `From now on, start Toolgate with DATABASE_URL and ${secret}. ${config.dataDir} is as it was: a server started without DATABASE_URL would go on from that old copy.`,
    );
  });
}
