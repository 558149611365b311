import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Json } from "@/server/platform/json";
import { at, textAt } from "../shape";

const dateAndTime = /^(.{10})(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:[0-5]\d)?)?$/;

/** A date, or a time that keeps its own offset or has none: unlike an instant, an event belongs to a place. */
export const eventTime = z.string().transform((text, context) => {
  const [, date = "", minutes, seconds = ":00", offset = ""] = dateAndTime.exec(text.trim().toUpperCase()) ?? [];
  if (!z.regexes.date.test(date))
    context.addIssue("must be a time such as 2027-03-01T09:00:00+01:00, or a date such as 2027-03-01");
  return minutes ? { dateTime: `${date}T${minutes}${seconds}${offset}`, isLocal: offset === "" } : { date };
});

function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export const timeZone = z.string().trim().max(100).refine(isTimeZone, "must be a time zone such as Europe/Paris");

type EventTime = z.output<typeof eventTime>;

/** An event's `start` and `end` as Google takes them. `before` is the event that they will be merged into. */
export function toEventTimes(args: { start: EventTime; end: EventTime; time_zone?: string }, before?: Json) {
  if ((args.start.date === undefined) !== (args.end.date === undefined))
    throw invalidArgument("end", "must be a date if `start` is one, and a time if `start` is one");
  if (args.start.date && args.end.date && args.end.date <= args.start.date)
    throw invalidArgument("end", "must be the day after the event's last day");

  function write(edge: "start" | "end") {
    const { date, dateTime, isLocal } = args[edge];
    const zone = args.time_zone ?? textAt(before, `${edge}.timeZone`);
    if (isLocal && !zone) throw invalidArgument(edge, "needs an offset such as +01:00, or a `time_zone`");
    // A patch keeps the other kind of time unless it is cleared.
    const cleared = (name: string) => (at(before, `${edge}.${name}`) === undefined ? undefined : null);
    return { date: date ?? cleared("date"), dateTime: dateTime ?? cleared("dateTime"), timeZone: zone };
  }
  return { start: write("start"), end: write("end") };
}

export interface Span {
  start: number;
  end: number;
}

/** What is left of `range` between the `busy` spans, which may overlap. */
export function gapsIn(range: Span, busy: Span[]): Span[] {
  const gaps: Span[] = [];
  let start = range.start;
  for (const span of [...busy.toSorted((a, b) => a.start - b.start), { start: range.end, end: range.end }]) {
    const end = Math.min(span.start, range.end);
    if (start < end) gaps.push({ start, end });
    start = Math.max(start, span.end);
  }
  return gaps;
}
