import type { Translate } from "@/components/i18n/translate";

export interface Span {
  start_time: string;
  end_time: string;
}

/** Words are put together from parts, since Node and the browser punctuate whole dates differently. */
export function spanLabelsIn(t: Translate, timeZone: string, interval: "hour" | "day") {
  const format = new Intl.DateTimeFormat(t.locale, {
    timeZone,
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
  function read(at: string) {
    const parts = Object.fromEntries(format.formatToParts(new Date(at)).map(({ type, value }) => [type, value]));
    const { weekday = "", month = "", day = "", hour = "", minute = "" } = parts;
    return { weekday, date: t("{month} {day}", { month, day }), time: `${hour}:${minute}` };
  }
  return {
    /** A day that the period cuts short says so, lest its low bar pass for a quiet day. */
    bucket({ start_time, end_time }: Span) {
      const [start, end] = [read(start_time), read(end_time)];
      if (interval === "hour") {
        return {
          name: t("{date}, {time}", { date: start.date, time: `${start.time}–${end.time}` }),
          tick: `${start.time.slice(0, 2)}:00`,
        };
      }
      const day = t("{weekday}, {date}", { weekday: start.weekday, date: start.date });
      const tick = start.date;
      if (start.time !== "00:00") return { name: t("{day} from {time}", { day, time: start.time }), tick };
      return { name: end.time === "00:00" ? day : t("{day} to {time}", { day, time: end.time }), tick };
    },
    period({ start_time, end_time }: Span) {
      const moment = (at: string) => t("{date}, {time}", read(at));
      return t("{start} to {end}|period", { start: moment(start_time), end: moment(end_time) });
    },
  };
}
