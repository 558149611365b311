import { createContext, Script } from "node:vm";
import { RE2JS } from "re2js";
import { ToolgateError } from "../errors";

export interface Pattern {
  test(text: string): boolean;
  toString(): string;
}

/** Matches anywhere in the text, as JSON Schema does, in linear time. Throws on lookarounds and back-references. */
export function linearPattern(source: string): Pattern {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
  return { test: (text) => compiled.matcher(text).find(), toString: () => source };
}

const backtrackingTimeoutMs = 50;
const sandbox = createContext();
const testInSandbox = new Script("expression.test(text)");

function timedPattern(source: string): Pattern {
  const expression = new RegExp(source, /\\[pPu]\{/.test(source) ? "u" : "");
  return {
    toString: () => source,
    test(text) {
      try {
        Object.assign(sandbox, { expression, text });
        return testInSandbox.runInContext(sandbox, { timeout: backtrackingTimeoutMs }) as boolean;
      } catch {
        throw new ToolgateError("INVALID_ARGUMENTS", `A value takes too long to check against the pattern ${source}.`);
      } finally {
        Object.assign(sandbox, { text: "" });
      }
    },
  };
}

/** An upstream's pattern can't be refused for using lookarounds, so those run under a time limit. */
export function safePattern(source: string): Pattern {
  try {
    return linearPattern(source);
  } catch {
    return timedPattern(source);
  }
}
