import { expect, test } from "vitest";
import { TokenBuckets } from "./token-buckets";

test("a bucket gives its burst, then its rate, and a refusal takes nothing", () => {
  const buckets = new TokenBuckets({ burst: 2, perSecond: 10 });
  const times = [0, 0, 0, 40, 100, 100, 9000, 9000, 9000];
  expect(times.map((now) => buckets.take("a", now))).toEqual([0, 0, 100, 60, 0, 100, 0, 0, 100]);
  expect(buckets.take("b", 9000)).toBe(0);
});

test("a crowd pushes out a key that is silent, but not one that keeps asking", () => {
  const buckets = new TokenBuckets({ burst: 1, perSecond: 1 });
  buckets.take("silent", 0);
  for (let count = 0; count < 30_000; count++) buckets.take(count % 1000 === 0 ? "busy" : String(count), 0);
  expect([buckets.take("silent", 0), buckets.take("busy", 0)]).toEqual([0, 1000]);
});
