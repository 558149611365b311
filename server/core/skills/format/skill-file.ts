import { isUtf8 } from "node:buffer";
import { isMap, isNode, isScalar, stringify } from "yaml";
import { asBuffer } from "@/server/platform/bytes";
import { asUnicodeEscapes } from "@/server/platform/unicode-escapes";
import { type FrontMatter, parseFrontMatter, unreadable } from "./front-matter";
import { skillLimits } from "../limits";
import { slugOf } from "./slug";

/** Under `metadata`: a name such as "Weekly report", which the format does not allow in `name`. */
const FREE_NAME_KEY = "toolgate-name";

export interface SkillText {
  name: string;
  summary: string;
  instructions: string;
}

export interface SkillFile extends SkillText {
  /** The name of the skill's folder. */
  slug: string;
  frontMatter: Record<string, unknown>;
}

/** A file's text is `opening + yaml + closing + gap + body`. */
interface Parts {
  opening: string;
  yaml: string;
  closing: string;
  gap: string;
  body: string;
}

export interface ParsedSkillFile extends SkillText {
  parts: Parts;
  header: FrontMatter;
}

/** Fails with INVALID_ARGUMENTS and `details.line` if the file does not say what the skill is. */
export function readSkillFile(bytes: Uint8Array): SkillFile {
  const { name, summary, instructions, header } = parseSkillFile(bytes);
  return { name, slug: slugOf(name), summary, instructions, frontMatter: header.fields };
}

export function parseSkillFile(bytes: Uint8Array): ParsedSkillFile {
  const parts = split(decode(bytes));
  const header = parseFrontMatter(toLf(parts.yaml), parts.opening.split("\n").length);
  const formalName = requiredText(header, "name");
  const freeName = header.document.getIn(["metadata", FREE_NAME_KEY]);
  return {
    // Whoever edits `name` by hand means it, and leaves the free name behind.
    name: typeof freeName === "string" && slugOf(freeName) === formalName ? freeName : formalName,
    summary: requiredText(header, "description"),
    instructions: usesCrlf(parts) ? toLf(parts.body) : parts.body,
    parts,
    header,
  };
}

/** A SKILL.md that reads back as exactly `text`, and differs from `previous` only where it must. */
export function writeSkillFile(previous: Uint8Array | undefined, text: SkillText): Uint8Array {
  const before = parseSkillFile(previous ?? Buffer.from("---\nname: skill\ndescription: A skill.\n---\n\n"));
  const renamed = text.name !== before.name;
  const summarized = text.summary !== before.summary;
  const instructed = text.instructions !== before.instructions;
  if (previous && !renamed && !summarized && !instructed) return previous;

  let { header } = before;
  const set = (path: string[], value: string) => {
    header = parseFrontMatter(withField(header, path, value), header.lineAt(0));
  };
  if (renamed) {
    const slug = slugOf(text.name);
    const freeName = ["metadata", FREE_NAME_KEY];
    set(["name"], slug);
    if (slug !== text.name || header.document.hasIn(freeName)) set(freeName, text.name);
  }
  if (summarized) set(["description"], text.summary);

  const { opening, yaml, closing, gap, body } = before.parts;
  // Text with carriage returns of its own only reads back from a file whose line ends are left alone.
  const crlf = usesCrlf(before.parts) && !(instructed && text.instructions.includes("\r"));
  const withLineEnds = (lines: string) => (crlf ? lines.replace(/\r?\n/g, "\r\n") : toLf(lines));
  const needsGap = instructed && (gap !== "" || /^\r?\n/.test(text.instructions));
  const head = withLineEnds(
    opening +
      (renamed || summarized ? header.source : yaml) +
      closing.replace(/(?<!\n)$/, "\n") +
      (needsGap ? "\n" : gap),
  );
  if (head.length > skillLimits.frontMatterCharacters) throw frontMatterTooLong();
  if (!instructed) return Buffer.from(head + body);
  return Buffer.from(head + (crlf ? withLineEnds(text.instructions) : text.instructions));
}

const toLf = (text: string) => text.replaceAll("\r\n", "\n");
const usesCrlf = (parts: Parts) => parts.opening.endsWith("\r\n");
const frontMatterTooLong = () =>
  unreadable(1, `the front matter is longer than ${skillLimits.frontMatterCharacters} characters. Move text below it.`);

const lineOf = (text: string, index: number) => text.slice(0, index).split("\n").length;

function decode(bytes: Uint8Array): string {
  // Windows PowerShell writes UTF-16 unless told otherwise.
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  const text = asBuffer(bytes).toString();
  if (!isUtf8(bytes))
    throw unreadable(lineOf(text, text.indexOf("\ufffd")), "the text is not UTF-8. Save it as UTF-8.");
  if (bytes.includes(0))
    throw unreadable(lineOf(text, text.indexOf("\0")), "the text holds a NUL character. Remove it.");
  return text;
}

function split(text: string): Parts {
  const start = text.slice(0, skillLimits.frontMatterCharacters);
  const opening = /^\s*---[ \t]*\r?\n/.exec(start)?.[0];
  if (opening === undefined) {
    if (/^\s*---\r/.test(start))
      throw unreadable(1, "the lines end in carriage returns alone. Save it with LF or CRLF.");
    throw unreadable(1, `the file must start with front matter: a line "---", "name:" and "description:", then "---".`);
  }
  const rest = start.slice(opening.length);
  const found = /(?<=^|\n)(---[ \t]*(?:\r?\n|$))(\r?\n)?/.exec(rest);
  if (!found) {
    if (start.length < text.length) throw frontMatterTooLong();
    throw unreadable(opening.split("\n").length - 1, `the front matter never ends. Close it with a line "---".`);
  }
  const [whole, closing = "", gap = ""] = found;
  const body = text.slice(opening.length + found.index + whole.length);
  return { opening, yaml: rest.slice(0, found.index), closing, gap, body };
}

function requiredText(header: FrontMatter, key: "name" | "description"): string {
  const node = header.document.get(key, true);
  const value = header.fields[key];
  const line = header.lineAt((isNode(node) ? node.range?.[0] : undefined) ?? 0);
  if (typeof value === "object" && value !== null) throw unreadable(line, `"${key}" must be text. Put it in quotes.`);
  // From the source, so that `name: 007` keeps its zeros.
  const text = typeof value === "string" ? value : isScalar(node) && value !== null ? (node.source ?? "") : "";
  if (!text.trim()) {
    const purpose = key === "name" ? "such as weekly-report" : "which says what the skill does and when to use it";
    throw unreadable(line, `the front matter needs a "${key}", ${purpose}.`);
  }
  return isScalar(node) && node.type?.startsWith("BLOCK") ? text.trim() : text;
}

/** On one line, and text to YAML 1.1 readers too, for which `no` and `2026-01-01` are not. */
function scalar(value: string): string {
  const isPlain = (version: "1.1" | "1.2") => stringify(value, { version, lineWidth: 0 }) === `${value}\n`;
  const awkward = /[\p{C}\u2028\u2029]|---/u;
  if (!awkward.test(value) && isPlain("1.1") && isPlain("1.2")) return value;
  // Some readers end the front matter at the first "---", wherever it stands.
  return JSON.stringify(value).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]|-(?=--)/g, asUnicodeEscapes);
}

/** Edits the text in place where it can, since writing the whole document anew would refold the other fields. */
function withField({ source, document, lineAt }: FrontMatter, path: string[], value: string): string {
  const splice = (start: number, end: number, text: string) => source.slice(0, start) + text + source.slice(end);
  const node = document.getIn(path, true);
  const parent = path.length > 1 ? document.get("metadata", true) : document.contents;
  if (isMap(document.contents) && !document.contents.flow) {
    const entry = `${FREE_NAME_KEY}: ${scalar(value)}\n`;
    if (parent === undefined && /^\S/.test(source)) return `${source}metadata:\n  ${entry}`;
    if (isMap(parent) && !parent.flow && parent.range) {
      if (isScalar(node) && node.range && node.value !== null && !node.tag) {
        const [start, end] = node.range;
        return splice(start, end, scalar(value) + (source[end - 1] === "\n" ? "\n" : ""));
      }
      const [start] = parent.range;
      const indent = source.slice(source.lastIndexOf("\n", start) + 1, start);
      if (node === undefined) return splice(start, start, entry + indent);
    }
  }
  const edited = document.clone();
  if (isScalar(parent) && parent.value === null) edited.delete("metadata");
  else if (parent !== undefined && !isMap(parent)) {
    const line = lineAt((isNode(parent) ? parent.range?.[0] : undefined) ?? 0);
    throw unreadable(line, `"metadata" must hold fields to keep this name. Correct it, or use a name like my-skill.`);
  }
  edited.setIn(path, edited.createNode(value));
  return edited.toString({ lineWidth: 0, blockQuote: false });
}
