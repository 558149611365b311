import { unescape } from "node:querystring";

// A path is allowed by its text, so it must be one that every server and proxy reads alike.

const maxDecodings = 4;

/** Why servers could take `path` for another one. It completes "The path … ". */
export function findAmbiguity(path: string): string | undefined {
  if (!path.startsWith("/")) return "doesn't start with a slash";
  if (path.includes("//")) return "has two slashes in a row";
  if (/[;?#]/.test(path)) return "holds `;`, `?` or `#`. A query belongs in `query`; as text, percent-encode them";
  if (!path.isWellFormed() || /%(?![\da-f]{2})/i.test(path)) return "is not encoded well. A percent sign is `%25`";

  // Each proxy on the way may decode it once more.
  let text = path;
  for (let round = 0; round < maxDecodings; round++) {
    const decoded = unescape(text).normalize("NFKC");
    if (/[\\\p{Cc}\ufffd]|%u[\da-f]{4}/iu.test(decoded))
      return "holds a backslash, a control character or bytes that are no text";
    if (/\/ *\.[. ]*($|[/;?#])/.test(decoded)) return 'has a "." or ".." segment';
    if (decoded === text) return undefined;
    text = decoded;
  }
  return "is encoded too many times over";
}

/** One spelling for each path, so that a parameter policy on it can't be dodged by another. */
export function tidyPath(path: string): string {
  const plain = path.trim().replace(/%[\da-f]{2}/gi, (escape) => {
    const character = unescape(escape);
    return /[\w.~-]/.test(character) ? character : escape.toUpperCase();
  });
  return plain.startsWith("/") ? plain : `/${plain}`;
}

const segmentsOf = (path: string) => path.replace(/\/$/, "").split("/");

/** By whole segments: `/users` takes in `/users/7`, and not `/users-admin`. */
export function isUnder(prefix: string, path: string): boolean {
  const segments = segmentsOf(path);
  return segmentsOf(prefix).every((wanted, index) => unescape(wanted) === unescape(segments[index] ?? "/"));
}
