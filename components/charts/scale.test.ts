import fc from "fast-check";
import { expect, test } from "vitest";
import { axisValues } from "./scale";

test("an axis holds its highest value in at most four whole steps, and wastes less than one", () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1e9, noNaN: true }), (highest) => {
      const values = axisValues(highest);
      expect(values.every(Number.isInteger)).toBe(true);
      expect(values.length).toBeLessThanOrEqual(5);
      expect(values.at(-1)).toBeGreaterThanOrEqual(highest);
      expect(values.at(-2)).toBeLessThan(Math.max(highest, 1));
    }),
    { seed: 1, examples: [[0], [10], [1000]] },
  );
});
