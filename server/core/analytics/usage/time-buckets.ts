import { tzOffset } from "@date-fns/tz/tzOffset";
import type { Span } from "@/server/platform/database/stale-spans";
import { dayMs } from "@/server/platform/limits";

export interface TimeGrouping {
  interval: "hour" | "day";
  timezone: string;
}

export interface Bucket extends Span {
  /** The local date, and for an hour its start, which comes twice when clocks go back. */
  key: string;
}

/** The local days or hours of a span, cut to it. A day is as long as the zone's clocks make it. */
export function bucketsOf(span: Span, { interval, timezone }: TimeGrouping): Bucket[] {
  const [unitMs, keyLength] = interval === "day" ? [dayMs, "2027-01-31".length] : [dayMs / 24, "2027-01-31T09".length];
  const offsetAt = (ms: number) => Math.round(tzOffset(timezone, new Date(ms)) * 60_000);
  const buckets: Bucket[] = [];
  for (let from = span.from; from < span.to;) {
    const offset = offsetAt(from);
    const local = from + offset;
    const unitEnd = Math.min(span.to, (Math.floor(local / unitMs) + 1) * unitMs - offset);
    const to = firstChange(from, unitEnd, (ms) => offsetAt(ms) !== offset);
    const key = new Date(local).toISOString().slice(0, keyLength);
    const last = buckets.at(-1);
    if (interval === "day" && last?.key === key) last.to = to;
    else buckets.push({ key, from, to });
    from = to;
  }
  return buckets;
}

/** When the clocks change between the two, or else `to`. */
function firstChange(from: number, to: number, hasChanged: (ms: number) => boolean): number {
  if (!hasChanged(to - 1)) return to;
  while (to - from > 1) {
    const middle = Math.floor((from + to) / 2);
    if (hasChanged(middle)) to = middle;
    else from = middle;
  }
  return to;
}
