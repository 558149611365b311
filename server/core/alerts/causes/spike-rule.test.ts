import fc from "fast-check";
import { expect, test } from "vitest";
import { isSpike } from "./spike-rule";

const rule = { floor: 25, factor: 5 };

test.each([
  { count: 24, usual: 0, isRaised: false, expected: false },
  { count: 25, usual: 0, isRaised: false, expected: true },
  { count: 99, usual: 20, isRaised: false, expected: false },
  { count: 100, usual: 20, isRaised: false, expected: true },
  { count: 50, usual: 20, isRaised: true, expected: true },
  { count: 49, usual: 20, isRaised: true, expected: false },
])("$count against a usual $usual, raised: $isRaised, is $expected", ({ count, usual, isRaised, expected }) => {
  expect(isSpike(count, usual, rule, isRaised)).toBe(expected);
});

// The search for spikes stops reading the history as soon as it can rule one out, which relies on this.
test("a higher usual count never makes a spike", () => {
  const counts = fc.nat(2000);
  const holds = (count, usual, more, isRaised) =>
    isSpike(count, usual, rule, isRaised) || !isSpike(count, usual + more, rule, isRaised);
  fc.assert(fc.property(counts, counts, counts, fc.boolean(), holds), { seed: 1 });
});
