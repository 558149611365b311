import fc from "fast-check";
import { expect, test } from "vitest";
import { shareOf } from "./describe-steps";

test("results cut to their share fit the room, and a larger share would not", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(5000), { maxLength: 20 }), fc.nat(20_000), (sizes, room) => {
      const taken = (share) => sizes.reduce((sum, size) => sum + Math.min(size, share), 0);
      const share = shareOf(sizes, room);
      expect(taken(share)).toBeLessThanOrEqual(room);
      if (sizes.some((size) => size > share)) expect(taken(share + 1)).toBeGreaterThan(room);
    }),
    { seed: 1 },
  );
});
