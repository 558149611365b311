import { RateLimiterMemory } from "rate-limiter-flexible";
import { ToolgateError } from "@/server/platform/errors";
import { appLimits } from "./app-limits";

/** Limits what can be done with no key. Each replica counts for itself. */
export class AppThrottles {
  private readonly starts = new RateLimiterMemory({ points: appLimits.startsPerMinute, duration: 60 });
  private readonly guesses = new RateLimiterMemory({ points: appLimits.wrongUserCodes, duration: 15 * 60 });
  // A second short, so that an honest poll is not refused because the one before it was delayed.
  private readonly polls = new RateLimiterMemory({ points: 1, duration: appLimits.pollSeconds - 1 });

  admitStart(things: string, address: string): Promise<void> {
    return admit(this.starts, `${things} ${address}`, `Too many ${things} from this address.`);
  }

  /** Counts the attempt before the code is looked up, so parallel guesses count too. Answers how to take it back. */
  async admitGuess(person: string): Promise<() => Promise<unknown>> {
    await admit(this.guesses, person, "Too many wrong codes.");
    return () => this.guesses.reward(person);
  }

  async isPollEarly(codeHash: string): Promise<boolean> {
    return (await this.polls.penalty(codeHash)).consumedPoints > 1;
  }
}

async function admit(budget: RateLimiterMemory, key: string, problem: string): Promise<void> {
  const { consumedPoints, msBeforeNext } = await budget.penalty(key);
  if (consumedPoints <= budget.points) return;
  const seconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
  const wait = seconds > 90 ? `${Math.ceil(seconds / 60)} minutes` : `${seconds} seconds`;
  throw new ToolgateError("RATE_LIMITED", `${problem} Try again in ${wait}.`, { retry_after_seconds: seconds });
}
