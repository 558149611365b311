import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { monthOf } from "@/server/platform/database/months";
import { Allowance } from "./allowance";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

// Fake timers are slow in their thousands, so those that end together share one.
const timers = new Map();
function pause(ms) {
  const endMs = Date.now() + ms + 1;
  if (!timers.has(endMs)) timers.set(endMs, new Promise((resolve) => setTimeout(resolve, ms + 1)));
  return timers.get(endMs);
}

/** Replicas over one count. A claim takes its turn, and time passes between its read, its decision and its commit. */
function replicasOf(count, limit, delayMs) {
  const stored = { used: 0, leases: Array(count).fill(0) };
  const cap = Promise.resolve({ plan: "free", limit });
  let turn = Promise.resolve();
  const replicas = stored.leases.map((_, own) => {
    const claim = (_organizationId, _month, decide) =>
      (turn = turn.then(async () => {
        const elsewhere = stored.leases.reduce((sum, calls, other) => sum + (other === own ? 0 : calls), 0);
        const { used } = stored;
        await pause(delayMs);
        const held = decide(used, elsewhere);
        await pause(delayMs);
        stored.leases[own] = held;
      }));
    return new Allowance({ isShared: count > 1, claim }, "organization", monthOf(Date.now()), () => cap);
  });
  return { stored, replicas };
}

const bursts = fc.array(
  fc.record({
    replica: fc.nat(2),
    atMs: fc.nat(1500),
    calls: fc.integer({ min: 1, max: 150 }),
    takesMs: fc.nat(40),
    isBilled: fc.boolean(),
  }),
  { minLength: 5, maxLength: 20 },
);

test("replicas never pass the limit together, refuse nothing before it, and give back what they hold", async () => {
  const property = fc.asyncProperty(
    ...[fc.integer({ min: 1, max: 3 }), fc.nat(800), fc.nat(10), bursts],
    async (count, limit, delayMs, drawn) => {
      const { stored, replicas } = replicasOf(count, limit, delayMs);
      const calls = drawn.flatMap((burst) => Array(burst.calls).fill(burst));
      const refusals = new Set();
      for (const { replica, atMs, takesMs, isBilled } of calls)
        void pause(atMs)
          .then(async () => {
            const reservation = await replicas[replica % count].reserve(Date.now());
            await pause(takesMs);
            if (isBilled) stored.used++;
            reservation.end();
          })
          .catch((error) => refusals.add(error.details.reason));
      while (vi.getTimerCount() > 0) {
        vi.advanceTimersToNextTimer();
        await new Promise(process.nextTick);
      }

      expect(stored.used).toBe(Math.min(limit, calls.filter(({ isBilled }) => isBilled).length));
      if (stored.used < limit) expect(refusals).toEqual(new Set());
      if (count > 1) expect(stored.leases).toEqual(Array(count).fill(0));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a month ends on the first of the next, in UTC", () => {
  expect(monthOf(Date.parse("2027-12-31T23:59:59.999Z"))).toEqual({
    name: "2027-12",
    startMs: Date.parse("2027-12-01T00:00:00Z"),
    endMs: Date.parse("2028-01-01T00:00:00Z"),
  });
  expect(monthOf(Date.parse("2028-01-01T00:00:00Z")).name).toBe("2028-01");
});
