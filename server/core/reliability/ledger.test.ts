import fc from "fast-check";
import { expect, test } from "vitest";
import { describeInFull } from "./figures";
import { Ledger, outcomeOf } from "./ledger";

const endings = [
  { status: "success" },
  { status: "failed", errorCode: "UPSTREAM_ERROR", fault: "upstream" },
  { status: "failed", errorCode: "UPSTREAM_RATE_LIMITED", fault: "upstream" },
  { status: "failed", errorCode: "UPSTREAM_ERROR", fault: "caller" },
  { status: "failed", errorCode: "AUTH_REQUIRED", fault: "caller", refused: true },
  { status: "failed", errorCode: "INTERNAL_ERROR", fault: "gateway" },
];
const calls = fc.array(
  fc.record({
    ending: fc.constantFrom(...endings),
    member: fc.constantFrom("a", "b", "c"),
    ms: fc.integer({ min: 1, max: 600_000 }),
  }),
  { maxLength: 80, size: "max" },
);

function fill(ledger, list, firstMs = 1) {
  list.forEach(({ ending, member, ms }, n) => ledger.add(outcomeOf(ending), member, firstMs + n, ms, true));
  return ledger;
}

test("the rate and the durations are those of the successes and the upstream's failures", () => {
  fc.assert(
    fc.property(calls, (list) => {
      const figures = describeInFull(fill(new Ledger(), list), 1);
      const rated = list.filter(({ ending }) => ending.status === "success" || ending.fault === "upstream");
      const rate = rated.filter(({ ending }) => ending.status === "success").length / rated.length;
      expect(figures).toMatchObject({
        calls_30d: rated.length,
        success_rate_30d: rated.length < 10 ? null : expect.closeTo(rate, 2),
        flagged: rated.length >= 20 && rate < 0.8,
      });
      const sorted = rated.map(({ ms }) => ms / 1000).sort((a, b) => a - b);
      if (rated.length > 0)
        expect(Math.abs(figures.p95_seconds / sorted[Math.ceil(sorted.length * 0.95) - 1] - 1)).toBeLessThan(0.04);
    }),
    { seed: 1 },
  );
});

test.each([
  [9000, "caller"],
  [9999, "upstream"],
  [30_000, "upstream"],
])("a timeout after %i ms is the %s's fault", (ms, fault) => {
  const ending = { status: "failed", errorCode: "UPSTREAM_TIMEOUT", fault: "upstream" };
  expect(fill(new Ledger(), [{ ending, member: "a", ms }]).failures).toEqual([
    { code: ending.errorCode, fault, count: 1 },
  ]);
});

test("a ledger that was handed over goes on as if it had not been", () => {
  fc.assert(
    fc.property(calls, calls, (earlier, later) => {
      const resumed = fill(Ledger.parse(fill(new Ledger(), earlier).serialize()), later, earlier.length + 1);
      expect(describeInFull(resumed, 1)).toEqual(describeInFull(fill(new Ledger(), [...earlier, ...later]), 1));
    }),
    { seed: 1 },
  );
});
