import { RateLimiterMemory } from "rate-limiter-flexible";
import { ToolgateError } from "@/server/platform/errors";

const failuresAllowed = (points: number) => new RateLimiterMemory({ points, duration: 15 * 60 });

/** Limits password guessing. The tightest budget is per account and address, so one stranger can't lock a person out. */
export class SignInThrottle {
  private readonly byAddress = failuresAllowed(50);
  private readonly byAccountAndAddress = failuresAllowed(5);
  private readonly byAccount = failuresAllowed(100);

  /** Counts the attempt before the password is checked, so parallel guesses count too. Answers how to take it back. */
  async admit(email: string, address: string): Promise<() => Promise<unknown>> {
    const budgets = [
      [this.byAddress, address],
      [this.byAccountAndAddress, `${email} ${address}`],
      [this.byAccount, email],
    ] as const;
    for (const [budget, key] of budgets) {
      const { consumedPoints, msBeforeNext } = await budget.penalty(key);
      if (consumedPoints <= budget.points) continue;
      throw new ToolgateError(
        "RATE_LIMITED",
        `Too many failed attempts. Try again in ${Math.ceil(msBeforeNext / 60_000)} minutes.`,
        {
          retry_after_seconds: Math.ceil(msBeforeNext / 1000),
        },
      );
    }
    return () => Promise.all(budgets.map(([budget, key]) => budget.reward(key)));
  }
}
