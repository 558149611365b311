import { expect, test } from "vitest";
import { timeMs } from "./times";

const now = Date.parse("2026-05-01T12:00:00Z");

test.for<[string | number, string]>([
  ["NOW", "12:00:00.000"],
  ["now - 1h30m", "10:30:00.000"],
  ["-500ms", "11:59:59.500"],
  [1777636800.25, "12:00:00.250"],
  ["1777636800250", "12:00:00.250"],
  ["2026-05-01T14:00:00+02:00", "12:00:00.000"],
])("%s is a time", ([given, time]) => {
  expect(timeMs(given, now)).toBe(Date.parse(`2026-05-01T${time}Z`));
});

test.for(["", "now-", "now-1", "now-1M", "1h", "yesterday", "2026-05-01T12:00:00", "177763680025"])(
  "%j is none",
  (given) => {
    expect(timeMs(given, now)).toBeNaN();
  },
);
