import { deflateSync, inflateSync } from "node:zlib";
import { asBuffer } from "@/server/platform/bytes";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { parseJson, type JsonObject } from "@/server/platform/json";

/** A text as it is stored: compressed and sealed, piece by piece. */
export interface SealedCopy {
  id: string;
  /** The text's size. */
  bytes: number;
  /** ASCII, as bytes so that it can move between threads. */
  pieces: Uint8Array[];
}

// Each piece is a commit of its own, which other calls' records wait for.
const pieceBytes = 256 * 1024;

const bindingOf = (id: string, position: number) => `result ${id} ${position}`;

/** The text may come in parts, since joining them would make one more copy of a large result. */
export function sealCopy(keyring: Keyring, id: string, ...parts: string[]): SealedCopy {
  const whole = Buffer.allocUnsafe(parts.reduce((bytes, part) => bytes + Buffer.byteLength(part), 0));
  let filled = 0;
  for (const part of parts) filled += whole.write(part, filled);
  const pieces = Array.from({ length: Math.ceil(whole.length / pieceBytes) }, (_, position) => {
    const packed = deflateSync(whole.subarray(position * pieceBytes, (position + 1) * pieceBytes), { level: 1 });
    return Buffer.from(keyring.seal(packed.toString("base64"), bindingOf(id, position)), "latin1");
  });
  return { id, bytes: whole.length, pieces };
}

export function openCopy(keyring: Keyring, { id, pieces }: SealedCopy): string {
  const opened = pieces.map((piece, position) => {
    const packed = keyring.open(asBuffer(piece).toString("latin1"), bindingOf(id, position));
    return inflateSync(Buffer.from(packed, "base64"));
  });
  return Buffer.concat(opened).toString();
}

/** The whole of an answer, by its parts' names. */
export const openParts = (keyring: Keyring, copy: SealedCopy) =>
  parseJson(openCopy(keyring, copy), Infinity) as JsonObject;
