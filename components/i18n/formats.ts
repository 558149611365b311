import type { Locale } from "./locales";

const secondsPerUnit = [
  ["year", 365 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** `t` words the parts that `Intl` has no form for. */
export function createFormats(locale: Locale, t: (english: string, values?: Record<string, string>) => string) {
  const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });
  const relativeTimes = new Intl.RelativeTimeFormat(locale, { style: "narrow" });
  const lists = {
    and: new Intl.ListFormat(locale),
    // British English has no comma before the "or".
    or: new Intl.ListFormat(locale === "en" ? "en-GB" : locale, { type: "disjunction" }),
    commas: new Intl.ListFormat(locale, { style: "narrow" }),
  };
  const number = (value: number) => numbers.format(value);
  const date = (at: string, options: Intl.DateTimeFormatOptions) => new Date(at).toLocaleString(locale, options);
  // Making one takes fifty times as long as using it, and a table has a time in every row.
  const exactTimes = new Map<string | undefined, Intl.DateTimeFormat>();

  return {
    number,
    date,
    list: (items: readonly string[], joiner: keyof typeof lists = "and") => lists[joiner].format(items),
    exactTime: (at: string, timeZone?: string) => {
      const options = { dateStyle: "medium", timeStyle: "long", hour12: false, timeZone } as const;
      const format = exactTimes.get(timeZone) ?? new Intl.DateTimeFormat(locale, options);
      exactTimes.set(timeZone, format);
      return format.format(new Date(at));
    },
    relativeTime: (at: string, nowMs: number) => {
      const seconds = (Date.parse(at) - nowMs) / 1000;
      const match = secondsPerUnit.find(([, size]) => Math.abs(seconds) >= size);
      return match ? relativeTimes.format(Math.round(seconds / match[1]), match[0]) : t("just now");
    },
    duration: (ms: number) =>
      ms >= 1000 ? t("{seconds} s", { seconds: number(ms / 1000) }) : `${number(ms < 10 ? ms : Math.round(ms))} ms`,
    bytes: (bytes: number) => {
      if (bytes < 1000) return `${bytes} B`;
      return bytes < 1e6 ? `${number(bytes / 1000)} kB` : `${number(bytes / 1e6)} MB`;
    },
  };
}
