import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MinuteLease, minuteMs } from "./minute-lease";
import { ownWindows } from "./windows";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

/** Leases of one key over one count, as replicas have. */
function replicas(count: number) {
  const windows = ownWindows(minuteMs);
  const take = vi.spyOn(windows, "take");
  const recallAll = vi.fn(async () => leases.forEach((lease) => void lease.recall()));
  const leases: MinuteLease[] = Array.from({ length: count }, () => new MinuteLease(windows, "key", recallAll));
  const passes = async (replica: number, limit: number) => (await leases[replica]?.charge(limit, Date.now())) === 0;
  async function countPassing(replica: number, limit: number, calls: number) {
    let passed = 0;
    for (let call = 0; call < calls; call++) passed += Number(await passes(replica, limit));
    return passed;
  }
  return { take, recallAll, leases, passes, countPassing };
}

test("however calls fall on replicas, exactly the limit pass", async () => {
  const bursts = fc.array(fc.record({ replica: fc.nat(2), calls: fc.integer({ min: 1, max: 40 }) }), { size: "large" });
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 1500 }), bursts, async (limit, bursts) => {
    const { passes } = replicas(3);
    let [asked, passed] = [0, 0];
    for (const { replica, calls } of bursts) {
      const answers = await Promise.all(Array.from({ length: calls }, () => passes(replica, limit)));
      [asked, passed] = [asked + calls, passed + answers.filter(Boolean).length];
      await new Promise(setImmediate);
    }
    expect(passed).toBe(Math.min(asked, limit));
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
}, 30_000);

test("a block whose replica missed the recall is asked for again", async () => {
  const { recallAll, countPassing } = replicas(2);
  recallAll.mockResolvedValueOnce();
  const passed = (await countPassing(0, 800, 1)) + (await countPassing(1, 800, 800));
  expect(passed).toBe(750);
  vi.advanceTimersByTime(3000);
  expect(passed + (await countPassing(1, 800, 800))).toBe(800);
});

test("far from the limit, few calls reach the count", async () => {
  const { take, countPassing } = replicas(1);
  expect(await countPassing(0, 100_000, 20_000)).toBe(20_000);
  expect(take.mock.calls.length).toBeLessThan(5);
});

test("a refusal names the wait, and the next minute starts afresh", async () => {
  const { leases, countPassing } = replicas(2);
  expect(await countPassing(0, 5, 3)).toBe(3);
  vi.advanceTimersByTime(20_000);
  expect(await countPassing(1, 5, 3)).toBe(2);
  expect(await leases[1]?.charge(5, Date.now())).toBe(40_000);
  vi.advanceTimersByTime(40_000);
  expect((await countPassing(1, 5, 3)) + (await countPassing(0, 5, 3))).toBe(5);
});

test("a new limit holds at once, whatever blocks were taken under the old one", async () => {
  const { countPassing } = replicas(2);
  await countPassing(0, 1_000_000, 3);
  await countPassing(1, 1_000_000, 3);
  expect(await countPassing(0, 10, 10)).toBe(4);
  expect(await countPassing(1, 12, 10)).toBe(2);
});
