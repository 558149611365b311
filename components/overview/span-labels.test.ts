import { expect, test } from "vitest";
import { translatorFor } from "@/components/i18n/translators";
import { spanLabelsIn } from "./span-labels";

test.each([
  ["Asia/Tokyo", "day", "2026-03-01T15:00Z", "2026-03-02T15:00Z", "Mon, Mar 2"],
  ["America/New_York", "day", "2026-03-08T05:00Z", "2026-03-09T04:00Z", "Sun, Mar 8"],
  ["UTC", "day", "2026-03-02T09:30Z", "2026-03-03T00:00Z", "Mon, Mar 2 from 09:30"],
  ["UTC", "day", "2026-03-02T00:00Z", "2026-03-02T09:30Z", "Mon, Mar 2 to 09:30"],
  ["Asia/Kolkata", "hour", "2026-03-01T18:30Z", "2026-03-01T19:30Z", "Mar 2, 00:00–01:00"],
] as const)("in %s, the %s from %s to %s is %s", async (zone, interval, start_time, end_time, name) => {
  const t = await translatorFor("en");
  expect(spanLabelsIn(t, zone, interval).bucket({ start_time, end_time }).name).toBe(name);
});

test("a day is named in the reader's language", async () => {
  const day = { start_time: "2026-03-01T15:00Z", end_time: "2026-03-02T15:00Z" };
  const labels = spanLabelsIn(await translatorFor("ja"), "Asia/Tokyo", "day");
  expect(labels.bucket(day)).toEqual({ name: "3月2日（月）", tick: "3月2日" });
});
