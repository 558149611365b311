import { RateLimiterMemory } from "rate-limiter-flexible";
import { ToolgateError } from "@/server/platform/errors";
import type { Caller } from "./caller";
import { rateLimitOf } from "./key-minting";

/** One budget a key, across interfaces. A minute starts with its first call. */
export class KeyRateLimiter {
  // Only counts: each key has its own limit.
  private readonly calls = new RateLimiterMemory({ points: Number.MAX_SAFE_INTEGER, duration: 60, keyPrefix: "" });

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
