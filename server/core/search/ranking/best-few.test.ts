import fc from "fast-check";
import { expect, test } from "vitest";
import { bestFew } from "./best-few";

test("the best few are the start of a full sort, however many are asked for", () => {
  const pairs = fc.array(fc.tuple(fc.nat(20), fc.nat(2)), { maxLength: 600, size: "max" });
  const property = fc.property(pairs, fc.integer({ min: 1, max: 600 }), (list, count) => {
    const [scores, factors] = [0, 1].map((side) => Float32Array.from(list, (pair) => pair[side]));
    const scoreAt = (position) => scores[position] * factors[position];
    const sorted = [...list.keys()].filter(scoreAt).sort((a, b) => scoreAt(b) - scoreAt(a) || a - b);
    expect(bestFew(Uint32Array.from(list.keys()), scores, count, factors)).toEqual(sorted.slice(0, count));
  });
  fc.assert(property, { seed: 1 });
});
