import { LRUCache } from "lru-cache";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { shorten } from "@/server/platform/text";
import type { CatalogService } from "../catalog/catalog";
import type { Caller } from "../identity/caller";
import type { JudgedCall } from "./judge";

export const backoffLimits = {
  failuresInARow: 10,
  /** Those who have failed are held back from a whole service once they are this many, at this many of its tools. */
  witnesses: 3,
  shortestPauseMs: 1000,
  longestPauseMs: 30_000,
  /** A caller who allows less has only themselves to blame for a timeout. */
  saneTimeoutSeconds: 10,
  /** If nobody comes for this long after a pause, the outage is taken to be over. */
  quietMs: 2000,
  forgottenAfterMs: 5 * 60_000,
};

/** Failures with no answer between them. */
class Streak {
  count = 0;
  readonly members = new Set<string>();
  readonly tools = new Set<string>();
  private trippedAt: number | undefined;
  heldUntil = 0;
  /** Not kept for a whole service, where it would tell one member of another's call. */
  lastFailure: string | undefined;

  /** After a quiet spell calls go through together, and the next failure starts with the shortest pause. */
  isTripped(now: number): boolean {
    if (now > this.heldUntil + backoffLimits.quietMs) this.trippedAt = undefined;
    return this.trippedAt !== undefined;
  }

  /** A third of the outage so far: pauses grow, and yet a short outage ends with a short one. */
  hold(now: number): void {
    const { shortestPauseMs, longestPauseMs } = backoffLimits;
    this.trippedAt ??= now;
    this.heldUntil = now + Math.min(Math.max((now - this.trippedAt) / 3, shortestPauseMs), longestPauseMs);
  }
}

/** The streaks that a call is let through to test. */
export type Trial = Streak[] | undefined;

type Call = Pick<JudgedCall, "tool" | "connection" | "timeoutSeconds">;

const wholeService = "";
/** One member's input can fail a tool, and one account can be broken, so each of these has a streak of its own. */
const placeOf = ({ member }: Caller, { tool, connection }: Call) => `${member.id} ${tool.id} ${connection.id}`;

/** Holds calls back from an upstream that keeps failing. Each replica counts for itself. */
export class Backoff {
  // A service that is edited is loaded anew, and so starts afresh.
  private readonly failing = new WeakMap<CatalogService, LRUCache<string, Streak>>();

  constructor(private readonly now = () => performance.now()) {}

  /** Throws during a pause. The first call after one is the trial, and starts the next. */
  admit(caller: Caller, call: Call): Trial {
    const streaks = this.failing.get(call.tool.service);
    if (!streaks) return undefined;
    const now = this.now();
    // Nobody is held back for others' failures alone: a few callers with bad input would keep everyone out.
    const tripped = [wholeService, placeOf(caller, call)]
      .flatMap((place) => streaks.get(place) ?? [])
      .filter((streak) => streak.members.has(caller.member.id) && streak.isTripped(now));
    const waitMs = Math.max(0, ...tripped.map(({ heldUntil }) => heldUntil - now));
    if (waitMs > 0) throw heldBack(call, Math.ceil(waitMs / 1000), tripped.at(-1)?.lastFailure);
    for (const streak of tripped) streak.hold(now);
    return tripped;
  }

  /** A trial that was never made leaves its turn to the next call. */
  withdraw(trial: Trial): void {
    for (const streak of trial ?? []) streak.heldUntil = this.now();
  }

  settle(caller: Caller, call: Call, error: ErrorBody | undefined, trial: Trial): void {
    const health = error ? healthShownBy(error, call) : "up";
    if (error && health === "down") return this.noteFailure(caller, call, error);
    if (health === undefined) return this.withdraw(trial);
    const streaks = this.failing.get(call.tool.service);
    streaks?.delete(wholeService);
    streaks?.delete(placeOf(caller, call));
    if (streaks?.size === 0) this.failing.delete(call.tool.service);
  }

  private noteFailure(caller: Caller, call: Call, { message }: ErrorBody): void {
    const { failuresInARow, witnesses, forgottenAfterMs } = backoffLimits;
    const { service, id } = call.tool;
    const streaks = this.failing.get(service) ?? new LRUCache<string, Streak>({ max: 1000, ttl: forgottenAfterMs });
    this.failing.set(service, streaks);
    for (const place of [wholeService, placeOf(caller, call)]) {
      const streak = streaks.get(place) ?? new Streak();
      streaks.set(place, streak);
      if (place !== wholeService) streak.lastFailure = shorten(message, 500);
      const breadth = Math.min(streak.members.add(caller.member.id).size, streak.tools.add(id).size);
      if (++streak.count >= failuresInARow && (place !== wholeService || breadth >= witnesses)) streak.hold(this.now());
    }
  }
}

/** Any answer but a 5xx shows that the upstream is there, a refusal or a rate limit too. */
function healthShownBy({ code, fault, details }: ErrorBody, { tool, timeoutSeconds }: Call): "up" | "down" | undefined {
  // A local server that keeps crashing is held back by its own transport.
  if (details.sent === false && details.retry_after_seconds !== undefined) return undefined;
  if (code === "UPSTREAM_TIMEOUT") {
    const sane = Math.min(backoffLimits.saneTimeoutSeconds, tool.settings.timeout_seconds ?? Infinity);
    return timeoutSeconds >= sane ? "down" : undefined;
  }
  if (typeof details.upstream_status === "number")
    return code === "UPSTREAM_ERROR" && details.upstream_status >= 500 ? "down" : "up";
  if (code !== "UPSTREAM_ERROR") return code.startsWith("UPSTREAM_") ? "up" : undefined;
  // Only a failure to get an answer says whether the request was sent.
  return fault === "upstream" && "sent" in details ? "down" : "up";
}

function heldBack({ tool }: Call, seconds: number, last_failure: string | undefined): ToolgateError {
  const message = `\`${tool.service.name}\` keeps failing, so this call was held back and not sent. Retry in ${seconds} s.`;
  const details = { reason: "backing_off", retry_after_seconds: seconds, sent: false, last_failure };
  return new ToolgateError("UPSTREAM_ERROR", message, details, { retryable: true });
}
