import { isUtf8 } from "node:buffer";

/** Whether a file can be shown, searched and edited as text without losing a byte. */
export function isText(bytes: Uint8Array): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}
