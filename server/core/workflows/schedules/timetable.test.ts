import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { describeTiming, Timetable } from "./timetable";

const timetable = await Timetable.load();
vi.useFakeTimers({ toFake: ["Date"], now: new Date("2031-01-01T00:00Z") });

function firings(cron: string, timezone: string, from: string, count: number): Date[] {
  const timing = { cron, timezone };
  return timetable.upcoming(timing, timetable.next(timing, new Date(from)), count);
}
const check = (cron: string) => () => timetable.check({ cron, timezone: "UTC" }, "cron");

// Lord Howe's clocks change by half an hour, and Santiago's at midnight.
test.each(["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"])(
  "a daily job fires once on each day of the months in which clocks change in %s",
  (zone) => {
    const dayOf = new Intl.DateTimeFormat("en-CA", { timeZone: zone });
    for (const cron of ["0 0 * * *", "30 1 * * *", "15 2 * * *", "0 3 * * *", "45 23 * * *"]) {
      for (const from of ["2031-03-01T12:00Z", "2031-09-01T12:00Z"]) {
        const days = firings(cron, zone, from, 70).map((time) => Date.parse(dayOf.format(time)) / 86_400_000);
        expect(days, cron).toEqual(days.map((_, index) => (days[0] as number) + index));
      }
    }
  },
);

test("an interval keeps its pace through the repeated hour, and a list of times doesn't repeat", () => {
  const hours = (cron) => firings(cron, "America/New_York", "2031-11-02T04:45Z", 3).map((time) => time.getUTCHours());
  expect(hours("30 * * * *")).toEqual([5, 6, 7]);
  expect(hours("30 1,2,3 * * *")).toEqual([5, 7, 8]);
});

test("a firing that a clock change brings too close is put off", () => {
  const times = firings("58 1,2 * * *", "America/New_York", "2031-03-09T00:00Z", 2);
  expect(times.map((time) => time.toISOString())).toEqual(["2031-03-09T06:58:00.000Z", "2031-03-09T07:03:00.000Z"]);
});

test("a schedule gets back to its times after a firing that was off them", () => {
  const timing = { cron: "*/5 * * * *", timezone: "UTC" };
  const first = timetable.next(timing, new Date("2031-01-01T10:03Z"), new Date("2031-01-01T10:02Z"));
  expect(timetable.upcoming(timing, first, 3).map((time) => time.getUTCMinutes())).toEqual([10, 15, 20]);
});

test.each([
  ["0 * * * *", "10:59", "11:04"],
  ["0 * * * *", "10:20", "11:00"],
  ["*/5 * * * *", "10:59", "11:05"],
  ["*/5 * * * *", "08:02", "08:05"],
])("%s, due at 08:00 and fired at %s, fires next at %s", (cron, firedAt, expected) => {
  const at = (time) => new Date(`2031-01-01T${time}Z`);
  expect(timetable.afterFiring({ cron, timezone: "UTC" }, at("08:00"), at(firedAt))).toEqual(at(expected));
});

test.each(["* * * * *", "*/4 * * * *", "0,3 9 1 1 *", "*/7 * * * *", "1,58 9,10 * * *", "0,59 0,23 * * 1,2"])(
  "%s fires too often",
  (cron) => expect(check(cron)).toThrow(/more often than every 5 minutes/),
);

test.each(["*/5 * * * *", "1,58 9,11 * * *", "0,59 0,23 * * 1", "5/10 * * * *", "0 9 * jan MON-FRI", "0 0 29 2 *"])(
  "%s is taken",
  (cron) => expect(check(cron)).not.toThrow(),
);

test.each([
  ["0 0 9 * * *", /five fields/],
  ["@daily", /five fields/],
  ["2031-01-01T09:00:00", /five fields/],
  ["61 * * * *", /minute: 61/],
  ["*/0 * * * *", /no cron expression/],
  ["0 0 30 2 *", /never comes/],
])("%s is refused", (cron, message) => expect(check(cron)).toThrow(message));

test("an expression is refused exactly when two of its firings are under five minutes apart", () => {
  const some = (...choices: number[]) => fc.subarray(choices, { minLength: 1, maxLength: 3 });
  const agrees = fc.property(some(0, 2, 5, 30, 55, 58), some(0, 1, 12, 23), some(0, 1, 3), (minutes, hours, days) => {
    const times = Array.from({ length: 14 }, (_, day) => day)
      .filter((day) => days.includes(day % 7))
      .flatMap((day) => hours.flatMap((hour) => minutes.map((minute) => (day * 24 + hour) * 60 + minute)));
    const checking = expect(check(`${minutes.join()} ${hours.join()} * * ${days.join()}`));
    if (times.some((time, index) => (times[index + 1] ?? Infinity) - time < 5)) checking.toThrow(/more often/);
    else checking.not.toThrow();
  });
  fc.assert(agrees, { seed: 11, numRuns: 200 });
});

test("a schedule is put in words", async () => {
  const words = await describeTiming({ cron: "30 9 * * 1-5", timezone: "Europe/Berlin" });
  expect(words).toBe("At 09:30, Monday through Friday (Europe/Berlin)");
});
