import { hash, randomBytes, timingSafeEqual } from "node:crypto";

/** The prefix says what a token is, to people and to secret scanners. */
export function newToken(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString("base64url")}`;
}

/** How tokens are stored. They are long and random, so a slow hash would add nothing. */
export function digest(text: string): string {
  return hash("sha256", text, "base64url");
}

export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(expected)));
}
