import { randomUUID } from "node:crypto";

/** A version 7 UUID. Ids that sort by time keep index writes at the end of the index. */
export function newId(): string {
  const now = Date.now();
  // In two parts, since small integers turn into text much faster than large ones.
  const [high, low] = [Math.floor(now / 0x10000), now % 0x10000];
  // Node pools the entropy behind randomUUID, which makes this several times cheaper than the uuid package.
  return `${high.toString(16).padStart(8, "0")}-${low.toString(16).padStart(4, "0")}-7${randomUUID().slice(15)}`;
}
