import type { IncomingHttpHeaders } from "node:http";

// The ways in which an upstream says when to come back. Each answers seconds.

const number = /^\d+(\.\d+)?$/;
// As a wait, the first would be 31 years. As a time, both are in 2001.
const [firstEpochSeconds, firstEpochMs] = [1e9, 1e12];

export const headerOf = (headers: IncomingHttpHeaders, name: string) => String(headers[name] ?? "").trim();

/** `Retry-After`, which holds for any failure. */
export function askedWait(headers: IncomingHttpHeaders): number | undefined {
  const ms = headerOf(headers, "retry-after-ms");
  return number.test(ms) ? Number(ms) / 1000 : waitUntil(headerOf(headers, "retry-after"), headers);
}

/** When a limit's window starts over. Many APIs send this with every reply, so it is a wait only once a limit is met. */
export function resetWait(headers: IncomingHttpHeaders): number | undefined {
  const waits = spentWindows(headers).flatMap((window) => /\b(?:t|reset)=(\d+)/.exec(window)?.[1] ?? []);
  if (waits.length > 0) return Math.max(...waits.map(Number));
  return ["x-ratelimit-reset-after", "ratelimit-reset", "x-ratelimit-reset", "x-rate-limit-reset"]
    .map((name) => waitUntil(headerOf(headers, name), headers))
    .find((wait) => wait !== undefined);
}

export function hasNoCallsLeft(headers: IncomingHttpHeaders): boolean {
  const names = ["ratelimit-remaining", "x-ratelimit-remaining", "x-rate-limit-remaining"];
  return names.some((name) => headerOf(headers, name) === "0") || spentWindows(headers).length > 0;
}

/** `RateLimit` has two drafts: `limit=9, remaining=0, reset=5`, and `"burst";r=0;t=5, "day";r=80;t=4000`. */
function spentWindows(headers: IncomingHttpHeaders): string[] {
  const value = headerOf(headers, "ratelimit");
  return (value.includes(";") ? value.split(",") : [value]).filter((window) => /\b(r|remaining)=0\b/.test(window));
}

/** From a number of seconds, a Unix time in seconds or milliseconds, or a date. */
function waitUntil(text: string, headers: IncomingHttpHeaders): number | undefined {
  const value = number.test(text) ? Number(text) : undefined;
  if (value !== undefined && value < firstEpochSeconds) return value;
  // `Date.parse` finds a date in nearly anything, such as "-1".
  if (value === undefined && !/\d\d:\d\d/.test(text)) return undefined;
  const atMs = value === undefined ? Date.parse(text) : value < firstEpochMs ? value * 1000 : value;
  // The upstream's own clock counts where ours is far from it. Its `Date` is only good to a second.
  const theirNow = Date.parse(headerOf(headers, "date"));
  const now = Math.abs(theirNow - Date.now()) > 2000 ? theirNow : Date.now();
  return Number.isFinite(atMs) ? Math.max(0, atMs - now) / 1000 : undefined;
}

const unitSeconds: Record<string, number> = { ms: 0.001, mil: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };
const amount =
  /(\d{1,9}(?:\.\d{1,9})?) ?(ms|mil|[smhd])(?:liseconds?|ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?)?(?![a-z])/g;
const namedWait = new RegExp(
  `\\b(?:(?:retry|again|resets?|available) (?:in|after)|retry-after|wait(?: for)?):? (?:about |at least )?((?:${amount.source} ?){1,3})`,
);

/** "Try again in 1m30s", "retry after 20 seconds" and the like. */
export function waitInWords(text: string): number | undefined {
  const duration = namedWait.exec(text.toLowerCase())?.[1];
  if (!duration) return undefined;
  return [...duration.matchAll(amount)].reduce(
    (sum, [, count, unit = ""]) => sum + Number(count) * (unitSeconds[unit] ?? 0),
    0,
  );
}
