import { accessSync, constants, createWriteStream, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf } from "@/server/platform/errors";
import { syncFolderOf } from "@/server/platform/sync-folder";
import { Failure } from "../failure";
import { print } from "./print";

type Content = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Before the work, whose answer would have nowhere to go. */
export function requireWritable(path: string): void {
  if (path === "-") return;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || /[/\\]$/.test(path)) throw new Error("it is a folder, so add a file's name");
    accessSync(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new Failure("INVALID_ARGUMENTS", `${path} can't be written: ${messageOf(error)}`);
  }
}

/**
 * Whole or not at all. `-` is stdout, which gets the exact bytes unless it is a terminal. A precious file is its
 * owner's alone, and is on the disk when this returns.
 */
export async function saveFile(path: string, content: Content, { isPrecious = false } = {}): Promise<void> {
  if (path === "-")
    return process.stdout.isTTY ? printAsText(content) : pipeline(content, process.stdout, { end: false });
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe must not be replaced.
  if (existing && !existing.isFile()) return pipeline(content, createWriteStream(path));
  const target = existing ? realpathSync(path) : path;
  const draft = join(dirname(target), `.toolgate-draft-${process.pid}`);
  const removeDraft = () => rmSync(draft, { force: true });
  process.once("exit", removeDraft);
  const mode = isPrecious ? 0o600 : existing?.mode;
  await pipeline(content, createWriteStream(draft, { flags: "wx", mode, flush: isPrecious }));
  renameSync(draft, target);
  if (isPrecious) syncFolderOf(target);
  process.off("exit", removeDraft);
}

async function printAsText(content: Content): Promise<void> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of content) chunks.push(chunk);
  print(Buffer.concat(chunks).toString());
}
