import { formatCount } from "@/components/ui/format";

// The allowance's months are in UTC, wherever the reader is.
const inUtc = (format: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat("en", { ...format, timeZone: "UTC" });
const [days, months] = [inUtc({ month: "long", day: "numeric" }), inUtc({ month: "long", year: "numeric" })];

export const formatDay = (at: string) => days.format(new Date(at));

/** `month` is such as 2027-01. */
export const formatMonth = (month: string) => months.format(new Date(`${month}-01`));

export const formatAllowance = (calls: number | null) =>
  calls === null ? "No monthly cap" : `${formatCount(calls, "call")} a month`;
