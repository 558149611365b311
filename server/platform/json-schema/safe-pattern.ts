import { RE2JS } from "re2js";

export interface Pattern {
  test(text: string): boolean;
  toString(): string;
}

/** Matches anywhere in the text, as JSON Schema does, in linear time. Throws on lookarounds and back-references. */
export function linearPattern(source: string): Pattern {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
  return { test: (text) => compiled.matcher(text).find(), toString: () => source };
}

/** An upstream's pattern can't be refused for using lookarounds. Those get a `RegExp`, which needs a time limit. */
export function upstreamPattern(source: string): Pattern {
  try {
    return linearPattern(source);
  } catch {
    return new RegExp(source, /\\[pPu]\{/.test(source) ? "u" : "");
  }
}
