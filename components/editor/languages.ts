import { LanguageDescription, LanguageSupport, StreamLanguage, type StreamParser } from "@codemirror/language";

const fromMode = (mode: StreamParser<unknown>) => new LanguageSupport(StreamLanguage.define(mode));

/** `names` are file extensions, and the words after a code fence in Markdown. */
const language = (names: [string, ...string[]], load: () => Promise<LanguageSupport>) =>
  LanguageDescription.of({ name: names[0], alias: names, extensions: names, load });

const languages: LanguageDescription[] = [
  language(["md", "markdown", "mdx"], async () => {
    const [{ markdown, markdownLanguage }, { yamlFrontmatter }] = await Promise.all([
      import("@codemirror/lang-markdown"),
      import("@codemirror/lang-yaml"),
    ]);
    const content = markdown({ base: markdownLanguage, codeLanguages: languages, completeHTMLTags: false });
    return yamlFrontmatter({ content });
  }),
  language(["js", "javascript", "mjs", "cjs", "jsx"], async () =>
    (await import("@codemirror/lang-javascript")).javascript({ jsx: true }),
  ),
  language(["ts", "typescript", "mts", "cts", "tsx"], async () =>
    (await import("@codemirror/lang-javascript")).javascript({ jsx: true, typescript: true }),
  ),
  language(["py", "python"], async () => (await import("@codemirror/lang-python")).python()),
  language(["json", "jsonl"], async () => (await import("@codemirror/lang-json")).json()),
  language(["yaml", "yml"], async () => (await import("@codemirror/lang-yaml")).yaml()),
  language(["html", "htm"], async () => (await import("@codemirror/lang-html")).html()),
  language(["css"], async () => (await import("@codemirror/lang-css")).css()),
  language(["sh", "bash", "zsh", "shell"], async () =>
    fromMode((await import("@codemirror/legacy-modes/mode/shell")).shell),
  ),
  language(["xml", "svg", "xsd"], async () => fromMode((await import("@codemirror/legacy-modes/mode/xml")).xml)),
  language(["toml"], async () => fromMode((await import("@codemirror/legacy-modes/mode/toml")).toml)),
  language(["sql"], async () => fromMode((await import("@codemirror/legacy-modes/mode/sql")).standardSQL)),
];

export const languageOf = (fileName: string) => LanguageDescription.matchFilename(languages, fileName.toLowerCase());
