import fc from "fast-check";
import { expect, test } from "vitest";
import { toUsdc, usdcField } from "./usdc";

test("an amount is read back exactly, as text or as a number", () => {
  const field = usdcField(1000);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 10 ** 9 }), (micros) => {
      const text = toUsdc(micros);
      for (const given of [text, ` $${text} `, `${text} USDC`, Number(text)]) expect(field.parse(given)).toBe(micros);
    }),
    { seed: 1 },
  );
});
