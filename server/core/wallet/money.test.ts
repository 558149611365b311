import fc from "fast-check";
import { expect, test } from "vitest";
import { walletLimits } from "./limits";
import { formatMicros, toCents, toMicros } from "./money";

test("an amount is shown with two decimals, or as many as it has", () => {
  expect([0, 1, 1500, 250_000, -1_234_500_000].map(formatMicros)).toEqual([
    "$0.00",
    "$0.000001",
    "$0.0015",
    "$0.25",
    "-$1,234.50",
  ]);
});

test("no amount is rounded on its way to cents or to text", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: toMicros(walletLimits.amountCents) }), (micros) => {
      const [dollars = "", decimals = ""] = formatMicros(micros).replace(/[$,]/g, "").split(".");
      expect(Number(dollars + decimals.padEnd(6, "0"))).toBe(micros);
      expect(toMicros(toCents(micros))).toBe(micros);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
