import { randomUUID } from "node:crypto";

/** A version 7 UUID. Ids that sort by time keep index writes at the end of the index. */
export function newId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  // Node pools the entropy behind randomUUID, which makes this several times cheaper than the uuid package.
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
