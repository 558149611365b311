import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";

const unitMs = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: dayMs, w: 7 * dayMs };
const durationPart = /(\d{1,9})(ms|[smhdw])/g;
const zonedTime = z.iso.datetime({ offset: true });

/** `90s` or `1h30m` in milliseconds, or NaN. */
export function durationMs(text: string): number {
  if (text === "" || text.replace(durationPart, "") !== "") return NaN;
  return [...text.matchAll(durationPart)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * unitMs[unit as keyof typeof unitMs],
    0,
  );
}

/** In milliseconds since 1970, or NaN. */
export function timeMs(given: string | number, now = Date.now()): number {
  const text = String(given).replace(/^now\s*-\s*/i, "-");
  if (/^now$/i.test(text)) return now;
  if (text.startsWith("-")) return now - durationMs(text.slice(1));
  // Seconds of this era have ten digits, and milliseconds thirteen.
  if (/^\d{1,10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{13}$/.test(text)) return Number(text);
  return zonedTime.safeParse(text).success ? Date.parse(text) : NaN;
}

const forms = "now, now-1h, a Unix time, or a time with its zone, such as 2026-05-01T12:00:00Z";

export const timeField = z
  .union([z.string().trim().max(50), z.number()], `must be ${forms}`)
  .refine((given) => timeMs(given) >= 0, `must be ${forms}`)
  .describe("now, now-1h, a Unix time, or RFC 3339.");

export const windowFields = { start: timeField.default("now-1h"), end: timeField.default("now") };

export function readWindow({ start, end }: Record<"start" | "end", string | number>) {
  const now = Date.now();
  const window = { startMs: timeMs(start, now), endMs: timeMs(end, now) };
  if (window.startMs > window.endMs) throw invalidArgument("start", `is after \`end\`: it is ${start}`);
  return window;
}

export const isoTime = (ms: number) => new Date(ms).toISOString();
