import { unescape } from "node:querystring";
import { fromMarkdown } from "mdast-util-from-markdown";

export interface Link {
  /** A relative path, with no query or fragment. */
  target: string;
  line: number;
}

type Node = ReturnType<typeof fromMarkdown>["children"][number];

/** Skills mostly name their files in code, not in links. Outside the format's own folders that could be any file. */
const mentionedFile = /^(\.\/)?(scripts|references|assets)\/[\w./-]{1,200}\.\w{1,8}$/;
const leadsElsewhere = /^([a-z][a-z\d+.-]*:|\/|$)/i;
const placeholder = /[{}<>$*]|\.{3}|…/;

/** The files that a Markdown text points to. Code blocks are examples, and don't count. */
export function findLinks(bytes: Uint8Array): Link[] {
  const links: Link[] = [];
  const waiting: Node[] = fromMarkdown(new TextDecoder().decode(bytes)).children;
  for (const node of waiting) {
    if ("children" in node) for (const child of node.children) waiting.push(child);
    const target = targetOf(node);
    if (!leadsElsewhere.test(target) && !placeholder.test(target))
      links.push({ target, line: node.position?.start.line ?? 1 });
  }
  return links.sort((a, b) => a.line - b.line);
}

function targetOf(node: Node): string {
  if (node.type === "inlineCode") return mentionedFile.test(node.value) ? node.value : "";
  // Without GitHub's extensions, a footnote reads as a definition.
  if (!("url" in node) || (node.type === "definition" && node.identifier.startsWith("^"))) return "";
  return unescape(node.url.split(/[?#]/, 1)[0] ?? "").normalize("NFC");
}
