import { readFileSync } from "node:fs";
import { messageOf } from "@/server/platform/errors";
import { Failure } from "./failure";

let hasReadStdin = false;

/** A file that the user named. `-` is stdin. */
export async function readBytes(path: string): Promise<Buffer> {
  if (path === "-") {
    if (hasReadStdin) throw new Failure("INVALID_ARGUMENTS", "Only one value can come from stdin.");
    hasReadStdin = true;
    const chunks: Buffer[] = [];
    for await (const chunk of process.stdin) chunks.push(chunk as Buffer);
    return Buffer.concat(chunks);
  }
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Failure("INVALID_ARGUMENTS", `${path} can't be read: ${messageOf(error)}`);
  }
}

/** Without a byte order mark. Bytes that are no text are refused, since decoding would alter them. */
export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  // Windows PowerShell redirects output as UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Failure("INVALID_ARGUMENTS", `${path === "-" ? "The input" : path} is not UTF-8 text.`);
  }
}
