import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ToolgateError } from "@/server/platform/errors";

interface Parser<Result> {
  read(text: string): Result;
  /** Texts that it takes. Most inputs are one of these, damaged. */
  samples: string[];
  /** Its grammar's tokens. Those of the samples, and awkward characters, are added. */
  pieces?: string[];
  /** Whether this is its own clear refusal. By default, that is a `ToolgateError`. */
  isRefusal?(thrown: unknown, text: string): boolean;
  /** Asserts on what it answered, against a reference if there is one. */
  check?(result: Result, text: string): void;
  /** The longest text that its callers let through. */
  maxLength?: number;
  /** For a slow parser: the share of the usual number of inputs. */
  effort?: number;
}

/** `TOOLGATE_TEST_FUZZ=20` tries twenty times as many inputs, and other ones. */
const depth = Number(process.env.TOOLGATE_TEST_FUZZ ?? 1);
export const runs = (usual: number) => ({ seed: depth, numRuns: Math.ceil(usual * depth) });

const awkward = [
  " ",
  "\n",
  "\r",
  "\t",
  "\0",
  "\\",
  '"',
  "%",
  "0",
  "a",
  "é",
  "İ",
  "😀",
  "\ud800",
  "\u2028",
  "__proto__",
];

export function fuzz<Result>(name: string, parser: Parser<Result>): void {
  const { samples, pieces = [], maxLength = 128_000, effort = 1 } = parser;
  const tokens = samples.flatMap((sample) => sample.match(/\w+|[^]/gu) ?? []);
  const piece = fc.constantFrom(...new Set([...pieces, ...tokens, ...awkward]));
  const cut = fc.tuple(fc.constantFrom(...samples), fc.nat()).map(([sample, at]) => {
    return [sample.slice(0, at % (sample.length + 1)), sample.slice(at % (sample.length + 1))] as const;
  });

  function read(text: string): { result: Result } | undefined {
    try {
      return { result: parser.read(text) };
    } catch (thrown) {
      if (parser.isRefusal?.(thrown, text) ?? thrown instanceof ToolgateError) return undefined;
      throw new Error(`Failed on ${JSON.stringify(text.slice(0, 200))}, of ${text.length} characters`, {
        cause: thrown,
      });
    }
  }

  describe(name, { timeout: 120_000 * depth }, () => {
    test("answers rightly or refuses clearly", () => {
      for (const sample of samples) expect(parser.read(sample), sample).toBeDefined();
      const edits = fc.array(fc.tuple(fc.nat(), fc.nat(4), fc.oneof(piece, fc.constant(""))), { maxLength: 3 });
      const damaged = fc.tuple(fc.constantFrom(...samples), edits).map(([sample, list]) => list.reduce(edit, sample));
      const texts = fc.oneof({ arbitrary: damaged, weight: 3 }, fc.string({ unit: piece }));
      const isRead = fc.property(texts, (text) => {
        const answer = read(text);
        if (answer) parser.check?.(answer.result, text);
      });
      fc.assert(isRead, runs(1000 * effort));
    });

    test("works in proportion to its input", () => {
      const unit = fc.array(piece, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
      const pumps = fc.sample(fc.tuple(cut, unit, fc.option(piece, { freq: 2 })), runs(300 * effort));
      const tried = pumps.map(([[start, rest], repeated, otherEnd]) => {
        const grow = (length: number) => start + repeated.repeat(length / repeated.length) + (otherEnd ?? rest);
        const costAt = (length: number) => cpuMsOf(() => read(grow(length)));
        return { shape: JSON.stringify([start, repeated, otherEnd ?? rest]), costAt, small: costAt(maxLength / 32) };
      });
      for (const { shape, costAt } of tried.sort((a, b) => b.small - a.small).slice(0, 2 + depth)) {
        // Squared work costs 1,024 times as much for 32 times the text. The margin is far past any machine's noise.
        const isExcessive = () => costAt(maxLength) > Math.max(1000, 256 * costAt(maxLength / 32));
        expect(isExcessive() && isExcessive(), `repeating the middle of ${shape}`).toBe(false);
      }
    });
  });
}

function edit(text: string, [place, removed, inserted]: [number, number, string]): string {
  const at = place % (text.length + 1);
  return text.slice(0, at) + inserted + text.slice(at + removed);
}

/** Not the clock's time, which a busy machine stretches. */
function cpuMsOf(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** A plain `Error` that a parser wrote for a person, and no `TypeError` or `RangeError` from a slip. */
export const isPlainError = (thrown: unknown) => thrown instanceof Error && thrown.constructor === Error;

/** The text's bytes in pieces whose sizes follow from the text, as a stream might deliver them. */
export function chunksOf(text: string): Buffer[] {
  const bytes = Buffer.from(text);
  const size = 1 + (bytes.length % 7) + (bytes.length >> 6);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}
