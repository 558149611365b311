import type { Command } from "commander";
import { rotateSecret } from "@/server/core/maintenance/rotate-secret";
import { readConfig } from "@/server/platform/config";
import { minSecretCharacters } from "@/server/platform/root-secret";
import { Failure } from "../failure";
import { note, print } from "../output/print";
import { withProgress } from "../output/progress";

async function run(): Promise<void> {
  const given = process.env.TOOLGATE_NEW_SECRET?.trim() || undefined;
  if (given && given.length < minSecretCharacters)
    throw new Failure(
      "INVALID_ARGUMENTS",
      `TOOLGATE_NEW_SECRET must be at least ${minSecretCharacters} characters long.`,
    );
  const { keyId, resealed, files } = await withProgress("Rotating", () => rotateSecret(readConfig(process.env), given));
  if (resealed === undefined) {
    print(`The database has that secret already (id ${keyId}). Nothing was changed.`);
    return;
  }
  print(
    `The root secret is now the one with the id ${keyId}, and ${resealed.toLocaleString("en")} values are sealed with it.`,
  );
  note(
    files
      ? `It is in ${files.next}: keep a copy. Earlier backups open only with the old one, which is now ${files.earlier}.`
      : "Set TOOLGATE_SECRET to it on every replica. Earlier backups open only with the old one.",
  );
  note("API keys work as before. People and connected apps must sign in again.");
}

export function defineRotateSecret(command: Command): void {
  command
    .description(
      "Replace the root secret, with every server stopped. The new one is TOOLGATE_NEW_SECRET, or is generated if " +
        "the data folder keeps it. API keys go on working; people and connected apps sign in again.",
    )
    .action(run);
}
