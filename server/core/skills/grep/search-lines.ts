import type { RE2JS } from "re2js";
import { wholeCharacterAt } from "@/server/platform/text";
import { compileGlob, compileQuery, type Query } from "./patterns";

export const MAX_SHOWN_LINE_CHARACTERS = 400;
const CHARACTERS_BEFORE_MATCH = 100;

export interface Place {
  path: string;
  line: number;
}

export interface Match extends Place {
  column: number;
  text: string;
  text_truncated?: true;
}

export interface Search {
  query: Query;
  /** Each is searched from its `line` on. */
  files: (Place & { bytes: Uint8Array })[];
  limit: number;
  budgetMs: number;
}

/** Also refuses a bad query, which a search of no files would never look at. */
export function selectPaths({ query, glob, paths }: { query: Query; glob: string; paths: string[] }): string[] {
  compileQuery(query);
  return glob ? paths.filter(compileGlob(glob)) : paths;
}

/** `next` is the first match past the limit, or the line that the time ran out at. */
export function searchLines({ query, files, limit, budgetMs }: Search): { matches: Match[]; next?: Place } {
  const pattern = compileQuery(query);
  const deadline = performance.now() + budgetMs;
  const matches: Match[] = [];
  let isLate = false;
  for (const { path, line: firstLine, bytes } of files) {
    const text = new TextDecoder().decode(bytes);
    for (let line = 1, start = 0, end; start < text.length; line++, start = end + 1) {
      end = text.indexOf("\n", start);
      if (end < 0) end = text.length;
      if (line < firstLine) continue;
      if (isLate) return { matches, next: { path, line } };
      const content = text.slice(start, text[end - 1] === "\r" ? end - 1 : end);
      if (pattern.test(content)) {
        if (matches.length === limit) return { matches, next: { path, line } };
        matches.push({ path, line, ...excerpt(pattern, content) });
      }
      isLate = performance.now() > deadline;
    }
  }
  return { matches };
}

function excerpt(pattern: RE2JS, line: string): Omit<Match, keyof Place> {
  const matcher = pattern.matcher(line);
  const at = matcher.find() ? matcher.start() : 0;
  if (line.length <= MAX_SHOWN_LINE_CHARACTERS) return { column: at + 1, text: line };
  const start = wholeCharacterAt(line, Math.max(0, at - CHARACTERS_BEFORE_MATCH));
  const text = line.slice(start, wholeCharacterAt(line, start + MAX_SHOWN_LINE_CHARACTERS));
  return { column: at + 1, text, text_truncated: true };
}
