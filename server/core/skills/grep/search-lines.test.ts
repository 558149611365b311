import fc from "fast-check";
import { expect, test } from "vitest";
import { compileGlob } from "./patterns";
import { type Match, type Place, searchLines } from "./search-lines";

const paths = ["SKILL.md", "references/a.md", "references/deep/b.md", "scripts/run (1).py", "scripts/x.sh"];

test.each([
  ["references/*.md", [1]],
  ["./references\\*.MD", [1]],
  ["references/**/*.md", [1, 2]],
  ["references/", [1, 2]],
  ["*.md", [0, 1, 2]],
  ["**/*.md", [0, 1, 2]],
  ["/*.md", [0]],
  ["!*.md", [3, 4]],
  ["*.{py,sh}", [3, 4]],
  ["[!a]?md", [2]],
  ["run (1).py", [3]],
])("the glob %j", (glob, indexes) => {
  expect(paths.filter(compileGlob(glob))).toEqual(indexes.map((index) => paths[index]));
});

test("patterns and globs that make a backtracking engine hang are answered", () => {
  expect(compileGlob(`${"*a".repeat(100)}b`)("a".repeat(255))).toBe(false);
  const query = { pattern: "(a+)+$", literal: false, case_sensitive: false };
  const files = [{ path: "a", line: 1, bytes: Buffer.from(`${"a".repeat(100_000)}!`) }];
  expect(searchLines({ query, files, limit: 1, budgetMs: 1 })).toEqual({ matches: [] });
});

test("pages, cut by count or by time, add up to what RegExp finds", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "B", "é", "😀", " ", "\n", "\r\n"), maxLength: 60 });
  const patterns = fc.constantFrom("a", "^b", "a$", "^$", "É+", "a.b", "\\bab?\\b");
  const property = fc.property(
    texts,
    patterns,
    fc.integer({ min: 1, max: 3 }),
    fc.boolean(),
    (text, pattern, limit, late) => {
      const found: Match[] = [];
      const search = { query: { pattern, literal: false, case_sensitive: false }, limit, budgetMs: late ? -1 : 1e6 };
      for (let from: Place | undefined = { path: "a", line: 1 }; from;) {
        const page = searchLines({ ...search, files: [{ ...from, bytes: Buffer.from(text) }] });
        found.push(...page.matches);
        from = page.next;
      }
      const lines = text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [];
      const expected = lines
        .map((line, index) => ({
          path: "a",
          line: index + 1,
          column: line.search(new RegExp(pattern, "iu")) + 1,
          text: line,
        }))
        .filter(({ column }) => column > 0);
      expect(found).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
