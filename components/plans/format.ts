import type { Translate } from "@/components/i18n/translate";

// The allowance's months are in UTC, wherever the reader is.
export const formatDay = (t: Translate, at: string) => t.date(at, { month: "long", day: "numeric", timeZone: "UTC" });

/** `month` is such as 2027-01. */
export const formatMonth = (t: Translate, month: string) =>
  t.date(`${month}-01`, { month: "long", year: "numeric", timeZone: "UTC" });

export const formatAllowance = (t: Translate, calls: number | null) =>
  calls === null ? t("No monthly cap") : t("{count, plural, one {# call} other {# calls}} a month", { count: calls });

export const formatRate = (t: Translate, calls: number) => t("{count, number} a minute per key", { count: calls });
