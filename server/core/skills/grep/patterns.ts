import { RE2JS } from "re2js";
import { messageOf } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { shorten } from "@/server/platform/text";

/** A search's time is the text's length times this at worst. `(a{100}){10}` is about 1,000. */
const MAX_PATTERN_STEPS = 5000;

export interface Query {
  pattern: string;
  literal: boolean;
  case_sensitive: boolean;
}

export function compileQuery({ pattern, literal, case_sensitive }: Query): RE2JS {
  let compiled: RE2JS;
  try {
    const source = literal ? RE2JS.quote(pattern) : RE2JS.translateRegExp(pattern);
    compiled = RE2JS.compile(source, case_sensitive ? 0 : RE2JS.CASE_INSENSITIVE);
  } catch (error) {
    throw invalidArgument(
      "pattern",
      `is not an RE2 regular expression (${shorten(messageOf(error), 200)}). ` +
        "RE2 has no lookarounds or back-references. To search for the text as it is, set `literal`",
    );
  }
  if (compiled.programSize() > MAX_PATTERN_STEPS)
    throw invalidArgument("pattern", "repeats too much. Lower its counts");
  return compiled;
}

const globToken = /\*\*\/|\*\*|\[[!^]?[^\]]+\]|./gsu;
const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
const choices: Record<string, string> = { "{": "(?:", ",": "|", "}": ")" };

/**
 * As in .gitignore: a glob with no slash matches a name at any depth, and one that matches a folder takes in all of
 * it. It becomes an RE2 expression, since the glob libraries make ones that backtrack.
 */
export function compileGlob(text: string): (path: string) => boolean {
  const isNegated = text.startsWith("!");
  // No path holds a backslash, so one can only be Windows' slash.
  const glob = text
    .normalize("NFC")
    .replaceAll("\\", "/")
    .replace(/^!|\/$/g, "");
  let openBraces = 0;
  const source = glob.replace(/^\.?\//, "").replace(globToken, (token) => {
    if (token.startsWith("[") && token.length > 1) return token.replace(/^\[!/, "[^");
    if (token === "{") openBraces++;
    const choice = openBraces > 0 ? choices[token] : undefined;
    if (choice === ")") openBraces--;
    return choice ?? wildcards[token] ?? RE2JS.quote(token);
  });
  try {
    const compiled = RE2JS.compile(`${glob.includes("/") ? "" : "(?:.*/)?"}${source}(?:/.*)?`, RE2JS.CASE_INSENSITIVE);
    return (path) => compiled.testExact(path) !== isNegated;
  } catch {
    throw invalidArgument("path_glob", "has an unclosed { or a faulty [range]. Give one such as references/*.md");
  }
}
