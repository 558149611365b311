import fc from "fast-check";
import { expect, test } from "vitest";
import { layOutTable, widthOf } from "./table";

test("wide characters take two columns, and accents none", () => {
  expect(["abc", "パン", "😀", "e\u0301"].map(widthOf)).toEqual([3, 4, 2, 1]);
});

test("a table fits its width with no control character, and says so whenever it lost something", () => {
  const cell = fc.string({ unit: fc.constantFrom("a", " ", "語", "😀", "\x1b", "\n"), maxLength: 40 });
  const columns = fc.array(fc.record({ heading: fc.constant("name"), cells: fc.tuple(cell, cell) }), { minLength: 1 });
  fc.assert(
    fc.property(columns, fc.integer({ min: 20, max: 200 }), (given, width) => {
      const { lines, leftOut, isCut } = layOutTable(given, width);
      expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(width);
      expect(lines.join("")).not.toMatch(/\p{Cc}/u);
      if (!isCut && leftOut.length === 0) expect(lines).toEqual(layOutTable(given, Infinity).lines);
    }),
    { seed: 1 },
  );
});
