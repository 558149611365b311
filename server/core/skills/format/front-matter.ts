import { type Document, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { SKILL_FILE } from "./paths";

const MAX_REPAIR_ROUNDS = 8;
const MAX_ALIASES = 20;

export interface FrontMatter {
  /** Valid YAML, line for line with what was given. */
  source: string;
  document: Document.Parsed;
  fields: Record<string, unknown>;
  /** The lines of the file whose values had to be quoted. */
  repairedLines: number[];
  /** The line of the file that holds an offset of `source`. */
  lineAt: (offset: number) => number;
}

export function unreadable(line: number, reason: string): ToolgateError {
  return new ToolgateError("INVALID_ARGUMENTS", `${SKILL_FILE}, line ${line}: ${reason}`, { path: SKILL_FILE, line });
}

/** Reads YAML that starts on `firstLine` of its file. Prose that only lacks its quotes is taken as its author meant it. */
export function parseFrontMatter(yaml: string, firstLine: number): FrontMatter {
  const lines = yaml.split("\n");
  const pasted = lines.findIndex((line) => /^([\w-]+:)?\u00a0/.test(line));
  if (pasted >= 0)
    throw unreadable(firstLine + pasted, "YAML needs a plain space where this has a no-break one. Retype it.");
  const repairedLines: number[] = [];
  for (let round = 0; ; round++) {
    const source = lines.join("\n");
    const lineCounter = new LineCounter();
    // The library's own check for repeated keys takes quadratic time.
    const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys: false, logLevel: "error" });
    const lineAt = (offset: number) => firstLine + lineCounter.linePos(offset).line - 1;
    const [error] = document.errors;
    if (!error) return { source, document, fields: fieldsOf(document, lineAt), repairedLines, lineAt };

    const faulty = new Set(document.errors.map(({ pos }) => lineAt(pos[0]) - firstLine));
    const repaired = round < MAX_REPAIR_ROUNDS ? [...faulty].filter((index) => quoteProse(lines, index)) : [];
    if (repaired.length === 0) {
      const line = lineAt(startOfFault(document, error.pos[0]));
      throw unreadable(line, `the front matter is not valid YAML (${error.message}). Correct it, or quote the value.`);
    }
    repairedLines.push(...repaired.map((index) => firstLine + index));
  }
}

/** An unclosed quote or bracket is noticed where the text runs out, but is mended where it opens. */
function startOfFault(document: Document.Parsed, offset: number): number {
  let start = offset;
  visit(document, {
    Value(_, node) {
      const isDelimited = isScalar(node) ? node.type?.startsWith("QUOTE") : node.flow;
      if (isDelimited && node.range && node.range[0] < start && offset <= node.range[2]) start = node.range[0];
    },
  });
  return start;
}

/** Quotes the value that starts on a line, if it is prose such as `Use for: menus` or `[file] [format]`. */
function quoteProse(lines: string[], index: number): boolean {
  const [, key, indent = "", first = ""] = /^(( *)[\w.-]+:[ \t]+)(\S.*)$/.exec(lines[index] ?? "") ?? [];
  if (key === undefined || /^["'|>{&!#]/.test(first)) return false;
  if (first.startsWith("[") && first.split("[").length !== first.split("]").length) return false;
  let end = index + 1;
  while (lines[end]?.startsWith(`${indent} `) && lines[end]?.trim()) end++;
  const rest = lines.slice(index + 1, end);
  // That is a field indented by mistake, which must not vanish into the value above it.
  if (rest.some((line) => /^\s+[a-z][\w-]*:(\s|$)/.test(line))) return false;
  const value = [first, ...rest].join("\n").trimEnd();
  if (!/^[[`@*%]|:(\s|$)/.test(value)) return false;
  lines.splice(index, end - index, ...`${key}'${value.replaceAll("'", "''")}'`.split("\n"));
  return true;
}

function fieldsOf(document: Document.Parsed, lineAt: (offset: number) => number): Record<string, unknown> {
  let aliases = 0;
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) continue;
        const name = String(key.value);
        if (seen.has(name)) throw unreadable(lineAt(key.range?.[0] ?? 0), `"${name}" is given twice. Remove one.`);
        seen.add(name);
      }
    },
    Alias(_, alias, ancestors) {
      const line = lineAt(alias.range?.[0] ?? 0);
      if (++aliases > MAX_ALIASES) throw unreadable(line, `more than ${MAX_ALIASES} aliases. Write the values out.`);
      const target = alias.resolve(document);
      if (!target || ancestors.includes(target)) {
        throw unreadable(line, `*${alias.source} is an alias of no earlier value. Quote it if it is text.`);
      }
    },
  });
  let fields: unknown;
  try {
    fields = document.toJS({ maxAliasCount: MAX_ALIASES * 2 }) ?? {};
  } catch (error) {
    throw unreadable(lineAt(0), `the front matter can't be read (${messageOf(error)}). Write its values out.`);
  }
  if (typeof fields !== "object" || Array.isArray(fields)) {
    throw unreadable(lineAt(0), `the front matter must be fields such as "name: weekly-report", one on a line.`);
  }
  return fields as Record<string, unknown>;
}
