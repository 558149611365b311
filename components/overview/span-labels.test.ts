import { expect, test } from "vitest";
import { spanLabelsIn } from "./span-labels";

test.each([
  ["Asia/Tokyo", "day", "2026-03-01T15:00Z", "2026-03-02T15:00Z", "Mon, Mar 2"],
  ["America/New_York", "day", "2026-03-08T05:00Z", "2026-03-09T04:00Z", "Sun, Mar 8"],
  ["UTC", "day", "2026-03-02T09:30Z", "2026-03-03T00:00Z", "Mon, Mar 2 from 09:30"],
  ["UTC", "day", "2026-03-02T00:00Z", "2026-03-02T09:30Z", "Mon, Mar 2 to 09:30"],
  ["Asia/Kolkata", "hour", "2026-03-01T18:30Z", "2026-03-01T19:30Z", "Mar 2, 00:00–01:00"],
] as const)("in %s, the %s from %s to %s is %s", (zone, interval, start_time, end_time, name) => {
  expect(spanLabelsIn(zone, interval).bucket({ start_time, end_time }).name).toBe(name);
});
