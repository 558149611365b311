import { createHash } from "node:crypto";

const MAX_SLUG_LENGTH = 64;

/** Whether the Agent Skills format allows this `name`. */
export function isSlug(name: string): boolean {
  return name.length <= MAX_SLUG_LENGTH && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name);
}

/** A skill's folder name. Where letters are lost, as in Chinese, a digest keeps different names apart. */
export function slugOf(name: string): string {
  if (isSlug(name)) return name;
  const plain = name
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss");
  const slug = (plain.match(/[a-z0-9]+/g) ?? []).join("-");
  if (isSlug(slug) && !/(?![a-z])\p{L}/u.test(plain)) return slug;
  const digest = createHash("sha256").update(name.normalize("NFC")).digest("hex").slice(0, 8);
  return `${slug.slice(0, MAX_SLUG_LENGTH - digest.length - 1).replace(/-$/, "") || "skill"}-${digest}`;
}
