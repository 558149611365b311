import { createContext, Script } from "node:vm";
import { _, type Ajv, type CodeKeywordDefinition } from "ajv";
import { upstreamPattern, type Pattern } from "./safe-pattern";

const referenceKeywords = ["$ref", "$dynamicRef", "$recursiveRef"];
// An ordinary call takes fewer steps than this, and never reads the clock.
const stepsBetweenLooks = 64;
const noTime = () => 0;
const outOfTime = new Error("Out of time");

const sandbox = createContext();
const runInSandbox = new Script("check()");

/**
 * Bounds one compiled schema's work. Two things can make it exponential in the size of the value: branches that each
 * follow a reference, and a pattern that backtracks.
 */
export class TimeBudget {
  private mayBacktrack = false;
  private steps = 0;
  private endsAt: number | undefined;
  private allowedMs = noTime;

  /** Ajv's maker of regular expressions. */
  readonly regExp = Object.assign(
    (source: string): Pattern => {
      const pattern = upstreamPattern(source);
      this.mayBacktrack ||= pattern instanceof RegExp;
      return pattern;
    },
    { code: "upstreamPattern" },
  );

  /** Makes each reference that `ajv` compiles count as a step. */
  watch(ajv: Pick<Ajv, "getKeyword">): void {
    for (const keyword of referenceKeywords) {
      // The instance's own copy. Changed in place, it keeps its turn among the keywords.
      const definition = ajv.getKeyword(keyword) as CodeKeywordDefinition | false;
      if (!definition) continue;
      const { code } = definition;
      definition.code = (context) => {
        context.gen.code(_`${context.gen.scopeValue("func", { ref: this.step })}()`);
        code(context);
      };
    }
  }

  /** Answers nothing if the time ran out. `allowedMs` is asked only by a check that may be slow. */
  run(check: () => boolean, allowedMs: () => number): boolean | undefined {
    this.steps = 0;
    this.endsAt = undefined;
    this.allowedMs = allowedMs;
    try {
      if (!this.mayBacktrack) return check();
      // Nothing but the engine can interrupt a regular expression.
      sandbox.check = check;
      return runInSandbox.runInContext(sandbox, { timeout: Math.ceil(allowedMs()) }) as boolean;
    } catch (error) {
      if (error === outOfTime || (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
      throw error;
    } finally {
      // Both hold on to the arguments.
      this.allowedMs = noTime;
      if (this.mayBacktrack) sandbox.check = undefined;
    }
  }

  private readonly step = (): void => {
    if (++this.steps % stepsBetweenLooks !== 0) return;
    this.endsAt ??= this.allowedMs() + performance.now();
    if (performance.now() > this.endsAt) throw outOfTime;
  };
}
