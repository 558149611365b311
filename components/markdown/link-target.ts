export type LinkTarget =
  { kind: "web"; url: string } | { kind: "heading"; id: string } | { kind: "file"; path: string } | { kind: "none" };

/** Keeps a document's ids apart from the page's. Footnotes come with it already. */
const idPrefix = "user-content-";

/** As GitHub derives it, since that is what authors link to. */
export const headingId = (text: string) =>
  idPrefix +
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Where an address in the document at `documentPath` leads. A file is never outside the document's root folder. */
export function linkTarget(address: string, documentPath: string): LinkTarget {
  if (/^(https?:\/\/|mailto:)/i.test(address)) return { kind: "web", url: address };
  if (address.startsWith("#")) {
    const name = decode(address.slice(1));
    return { kind: "heading", id: name.startsWith(idPrefix) ? name : headingId(name) };
  }
  const relative = decode(address.replace(/[?#].*/s, ""));
  if (/^([a-z][a-z\d+.-]*:|\/|$)/i.test(relative)) return { kind: "none" };
  const names = documentPath.split("/").slice(0, -1);
  for (const name of relative.split("/")) {
    if (name === ".." && names.pop() === undefined) return { kind: "none" };
    if (!["", ".", ".."].includes(name)) names.push(name);
  }
  return names.length > 0 ? { kind: "file", path: names.join("/") } : { kind: "none" };
}
