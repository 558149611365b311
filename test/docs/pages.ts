import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import GithubSlugger from "github-slugger";
import { fromMarkdown } from "mdast-util-from-markdown";

export const root = join(import.meta.dirname, "../..");

const read = (path: string) => readFileSync(join(root, path), "utf8");

const filesIn = (folder: string) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((path) => `${folder}/${path}`)
    .sort();

export interface Block {
  language: string;
  text: string;
  /** `docs/page.md:12` */
  place: string;
}

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];

function readPage(path: string) {
  const nodes = descendants(fromMarkdown(read(path)));
  const all = (type: string) => nodes.filter((node) => node.type === type);
  const slugger = new GithubSlugger();
  const textOf = (heading) =>
    descendants(heading)
      .map(({ value = "" }) => value)
      .join("");
  return {
    path,
    blocks: all("code").map(({ lang, value, position }): Block => ({
      language: lang ?? "",
      text: value,
      place: `${path}:${position.start.line}`,
    })),
    spans: all("inlineCode").map(({ value }): string => value),
    links: [...all("link"), ...all("image"), ...all("definition")].map(({ url }): string => url),
    anchors: all("heading").map((heading) => slugger.slug(textOf(heading))),
  };
}

export type Page = ReturnType<typeof readPage>;

export const readPages = () =>
  ["README.md", "CHANGELOG.md", ...filesIn("docs").filter((path) => path.endsWith(".md"))].map(readPage);

/** What the pattern finds in a folder's source, by default without its tests. */
export const wordsInCode = (folder: string, pattern: RegExp, { withTests = false } = {}) =>
  filesIn(folder)
    .filter((path) => /\.(tsx?|js)$/.test(path) && !path.includes("/generated/"))
    .filter((path) => withTests || !path.includes(".test."))
    .flatMap((path) => read(path).match(pattern) ?? []);
