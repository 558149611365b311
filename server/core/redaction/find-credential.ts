import { findAssignments } from "./assignments";
import { findFormats } from "./formats";
import { mergeSpans } from "./spans";

/**
 * The first credential that reaches into `added`, when that follows `before`. Its line counts from the start of `added`.
 */
export function findCredential(added: string, before = ""): { line: number; rule: string } | undefined {
  const text = before + added;
  const spans = mergeSpans(findFormats(text, false).concat(findAssignments(text, false)));
  const found = spans.find(({ end }) => end > before.length);
  return found && { line: text.slice(before.length, found.start).split(/\r\n?|\n/).length, rule: found.rule };
}
