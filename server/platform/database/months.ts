/** A calendar month in UTC, such as `2027-01`, and its bounds in milliseconds. The end is the next one's start. */
export interface Month {
  name: string;
  startMs: number;
  endMs: number;
}

// Nearly every question is about the same month as the last.
let latest: Month = { name: "", startMs: 0, endMs: 0 };

export function monthOf(timeMs: number): Month {
  if (timeMs >= latest.startMs && timeMs < latest.endMs) return latest;
  const time = new Date(timeMs);
  const [year, month] = [time.getUTCFullYear(), time.getUTCMonth()];
  latest = { name: time.toISOString().slice(0, 7), startMs: Date.UTC(year, month), endMs: Date.UTC(year, month + 1) };
  return latest;
}
