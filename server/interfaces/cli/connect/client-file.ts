import { access, constants, mkdir, readFile, readlink, realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { systemCodeOf } from "@/server/platform/errors";
import { BrokenFile } from "./file-format";

/** Undefined if there is no such file. */
export async function readClientFile(path: string): Promise<string | undefined> {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readFile(path));
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return undefined;
    if (systemCodeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") throw new BrokenFile("is not saved as UTF-8");
    throw error;
  }
}

/** Keeps the file's owner and mode, and any link to it. */
export async function replaceClientFile(path: string, text: string): Promise<void> {
  // A rename would get past a read-only mode.
  await access(path, constants.W_OK);
  await writeFileAtomic(path, text);
}

export async function createClientFile(path: string, text: string, isPrivate: boolean): Promise<void> {
  // A link that leads nowhere yet gets its target.
  const linked = await readlink(path).catch(() => undefined);
  if (linked) return createClientFile(resolve(await realpath(dirname(path)), linked), text, isPrivate);
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, text, isPrivate ? { mode: 0o600 } : {});
}
