import { unescape } from "node:querystring";
import { unsendable } from "./argument-text";

export interface DecodedFile {
  bytes: Buffer;
  mediaType?: string;
  name?: string;
}

const dataUrlStart = /^data:([\w.+-]+\/[\w.+-]+(?:;charset=[\w-]+)?)?(?:;name=([^;]+))?;base64,/;

/** Takes base64, or a data URL, which can also give the media type and a name. */
export function decodeFile(text: string, argument: string): DecodedFile {
  const [start = "", mediaType, name] = dataUrlStart.exec(text) ?? [];
  const digits = text
    .slice(start.length)
    .replace(/[\r\n]/g, "")
    .replace(/==?$/, "");
  // Buffer.from skips what it can't read, and would send other bytes than were meant.
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) throw unsendable(argument, "must be the bytes as base64");
  return { bytes: Buffer.from(digits, "base64"), mediaType, name: name && unescape(name) };
}
