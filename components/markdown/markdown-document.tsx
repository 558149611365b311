"use client";

import { createContext, memo, use, type ComponentProps, type MouseEvent } from "react";
import Markdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { useT } from "@/components/i18n/use-t";
import { FrontMatter, splitFrontMatter } from "./front-matter";
import { headingId, linkTarget } from "./link-target";
import styles from "./markdown.module.css";

/** The files around a document, which its relative links and images name. */
export interface LinkedFiles {
  documentPath: string;
  pageUrl: (path: string) => string;
  imageUrl: (path: string) => string;
  open: (path: string) => void;
}

const FilesContext = createContext<LinkedFiles | undefined>(undefined);
const IsInLinkContext = createContext(false);

function Anchor({ href = "", id, title, children }: ComponentProps<"a">) {
  const files = use(FilesContext);
  const target = linkTarget(href, files?.documentPath ?? "");
  // A badge is an image in a link, and links can't nest.
  if (use(IsInLinkContext)) return children;
  const link = (props: ComponentProps<"a">) => (
    <a id={id} title={title} {...props}>
      <IsInLinkContext value>{children}</IsInLinkContext>
    </a>
  );
  const inPlace = (follow: () => void) => (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  };
  if (target.kind === "web") return link({ href: target.url, target: "_blank", rel: "noreferrer" });
  if (target.kind === "heading")
    return link({
      href: `#${target.id}`,
      onClick: inPlace(() => document.getElementById(target.id)?.scrollIntoView()),
    });
  if (target.kind === "file" && files)
    return link({ href: files.pageUrl(target.path), onClick: inPlace(() => files.open(target.path)) });
  return <span title={href}>{children}</span>;
}

/** An image from elsewhere would tell its host who reads the document, so it is only a link. */
function Picture({ src, alt = "", title }: ComponentProps<"img">) {
  const t = useT();
  const files = use(FilesContext);
  const address = typeof src === "string" ? src : "";
  const target = linkTarget(address, files?.documentPath ?? "");
  // eslint-disable-next-line @next/next/no-img-element -- its size is unknown
  if (target.kind === "file" && files) return <img src={files.imageUrl(target.path)} alt={alt} title={title} />;
  return <Anchor href={address}>{t("Image: {name}", { name: alt || address })}</Anchor>;
}

type SyntaxNode = NonNullable<ExtraProps["node"]>["children"][number];
const textOf = (node: SyntaxNode): string => ("children" in node ? node.children.map(textOf).join("") : node.value);

/** The page has its own h1, so a document's headings go one level down. */
const headingAs = (Tag: "h2" | "h3" | "h4" | "h5" | "h6") =>
  function Heading({ node, ...props }: ComponentProps<"h2"> & ExtraProps) {
    return <Tag id={node && headingId(textOf(node))} {...props} />;
  };

function Checkbox({ checked }: ComponentProps<"input">) {
  const t = useT();
  return <input type="checkbox" disabled checked={checked} aria-label={checked ? t("Done") : t("To do")} />;
}

function Table({ children }: ComponentProps<"table">) {
  const t = useT();
  return (
    <div role="group" aria-label={t("Table")} tabIndex={0} className="overflow-x-auto">
      <table>{children}</table>
    </div>
  );
}

const components: Components = {
  a: Anchor,
  img: Picture,
  h1: headingAs("h2"),
  h2: headingAs("h3"),
  h3: headingAs("h4"),
  h4: headingAs("h5"),
  h5: headingAs("h6"),
  h6: headingAs("h6"),
  input: Checkbox,
  table: Table,
};

const Body = memo(function Body({ text }: { text: string }) {
  const { frontMatter, body } = splitFrontMatter(text);
  return (
    <div className={styles.document}>
      {frontMatter && <FrontMatter source={frontMatter} />}
      <Markdown remarkPlugins={[remarkGfm]} components={components}>
        {body}
      </Markdown>
    </div>
  );
});

/** HTML in the text is shown as text, and nothing is fetched from another origin. */
export function MarkdownDocument({ text, files }: { text: string; files?: LinkedFiles }) {
  return (
    <FilesContext value={files}>
      <Body text={text} />
    </FilesContext>
  );
}
