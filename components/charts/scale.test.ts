import fc from "fast-check";
import { expect, test } from "vitest";
import { axisValues } from "./scale";

test("an axis holds its highest value in a few whole steps, and ends near it", () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1e9, noNaN: true }), (highest) => {
      const values = axisValues(highest);
      expect(values.every(Number.isInteger)).toBe(true);
      expect(values.length).toBeLessThanOrEqual(8);
      expect(values.at(-1)).toBeGreaterThanOrEqual(highest);
      expect(values.at(-1)).toBeLessThanOrEqual(2 * Math.max(highest, 1));
    }),
    { seed: 1, examples: [[0], [10], [1000]] },
  );
});
