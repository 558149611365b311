import { RateLimiterMemory } from "rate-limiter-flexible";
import { ToolgateError } from "@/server/platform/errors";
import type { Caller } from "./caller";
import { rateLimitOf } from "./key-minting";

/** One budget a key, across interfaces. A minute starts with its first call. */
export class KeyRateLimiter {
  // Only counts: each key has its own limit.
  private readonly calls = new RateLimiterMemory({ points: Number.MAX_SAFE_INTEGER, duration: 60, keyPrefix: "" });

  /** Counts a call. Answers 0 if it may go, or else the milliseconds until one may. */
  async charge(caller: Caller): Promise<number> {
    if (!caller.key) return 0;
    const { consumedPoints, msBeforeNext } = await this.calls.penalty(caller.key.id);
    return consumedPoints <= rateLimitOf(caller) ? 0 : Math.max(1, msBeforeNext);
  }

  /** As `charge`, but it refuses. Every call comes here, so it doesn't await that too. */
  async admit(caller: Caller): Promise<void> {
    if (!caller.key) return;
    const limit = rateLimitOf(caller);
    const { consumedPoints, msBeforeNext } = await this.calls.penalty(caller.key.id);
    if (consumedPoints <= limit) return;
    const seconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
    throw new ToolgateError("RATE_LIMITED", `This key may make ${limit} calls a minute. Retry in ${seconds} seconds.`, {
      limit,
      retry_after_seconds: seconds,
    });
  }
}
