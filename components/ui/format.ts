const locale = "en";
const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });
const relativeTimes = new Intl.RelativeTimeFormat(locale, { style: "narrow" });

const secondsPerUnit = [
  ["year", 365 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function formatNumber(value: number): string {
  return numbers.format(value);
}

/** "1 tool", "1,200 tools". */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(ms: number): string {
  if (ms >= 1000) return `${formatNumber(ms / 1000)} s`;
  return `${formatNumber(ms < 10 ? ms : Math.round(ms))} ms`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${formatNumber(bytes / 1000)} kB` : `${formatNumber(bytes / 1e6)} MB`;
}

export function formatRelativeTime(at: string, nowMs: number): string {
  const seconds = (Date.parse(at) - nowMs) / 1000;
  const match = secondsPerUnit.find(([, size]) => Math.abs(seconds) >= size);
  return match ? relativeTimes.format(Math.round(seconds / match[1]), match[0]) : "just now";
}

export function formatExactTime(at: string, timeZone?: string): string {
  return new Date(at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "long", hour12: false, timeZone });
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
