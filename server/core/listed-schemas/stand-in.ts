import { hash } from "node:crypto";

/**
 * A name in place of one that a client would refuse: a readable stem, `__` and a digest of the real name. It depends on
 * nothing else, so no other tool or argument that comes or goes can change it.
 */
export function standIn(stem: string, realName: string, maxLength: number): string {
  const digest = hash("sha256", JSON.stringify(realName), "buffer").readUIntBE(0, 6).toString(36).padStart(7, "0");
  return `${stem.slice(0, maxLength - 9).replace(/_+$/, "")}__${digest.slice(-7)}`;
}

/** A real name of this form gets a stand-in too, so that it can't pose as another's. */
export const looksLikeStandIn = (name: string): boolean => /__[a-z0-9]{7}$/.test(name);
