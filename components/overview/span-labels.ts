export interface Span {
  start_time: string;
  end_time: string;
}

/** Words are put together from parts, since Node and the browser punctuate whole dates differently. */
export function spanLabelsIn(timeZone: string, interval: "hour" | "day") {
  const format = new Intl.DateTimeFormat("en-US", {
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
    return { weekday, date: `${month} ${day}`, time: `${hour}:${minute}` };
  }
  return {
    /** A day that the period cuts short says so, lest its low bar pass for a quiet day. */
    bucket({ start_time, end_time }: Span) {
      const [start, end] = [read(start_time), read(end_time)];
      if (interval === "hour") {
        return { name: `${start.date}, ${start.time}–${end.time}`, tick: `${start.time.slice(0, 2)}:00` };
      }
      const cut = start.time !== "00:00" ? ` from ${start.time}` : end.time !== "00:00" ? ` to ${end.time}` : "";
      return { name: `${start.weekday}, ${start.date}${cut}`, tick: start.date };
    },
    period({ start_time, end_time }: Span) {
      return [read(start_time), read(end_time)].map(({ date, time }) => `${date}, ${time}`).join(" to ");
    },
  };
}
