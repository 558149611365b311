import fc from "fast-check";
import { expect, test } from "vitest";
import { diffRows, type DiffRow } from "./diff-rows";

const sideOf = (rows: DiffRow[], other: DiffRow["kind"]) =>
  rows
    .filter(({ kind }) => kind !== other)
    .map(({ pieces }) => pieces.map(({ text }) => text).join(""))
    .join("\n");

test("a diff shows every character of both texts", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "\r", "\u200b", "\u{e0041}"), size: "medium" });
  const long = (word: string) => Array.from({ length: 600 }, (_, index) => word + index).join("\n");
  fc.assert(
    fc.property(texts, texts, (before, after) => {
      const rows = diffRows(before, after);
      expect([sideOf(rows, "added"), sideOf(rows, "removed")]).toEqual([before, after]);
    }),
    { seed: 1, examples: [[long("a"), long("b")]] },
  );
});
