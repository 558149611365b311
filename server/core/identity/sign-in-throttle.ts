import { networkOf } from "@/server/platform/client-addresses";
import type { Database } from "@/server/platform/database/database";
import { ToolgateError } from "@/server/platform/errors";
import { Throttle, type Attempt } from "../rates/throttle";

/** Limits password guessing. The tightest budget is per account and address, so one stranger can't lock a person out. */
export class SignInThrottle {
  private readonly byAddress: Throttle;
  private readonly byAccountAndAddress: Throttle;
  private readonly byAccount: Throttle;

  constructor(database: Database) {
    const failuresAllowed = (by: string, limit: number) => new Throttle(database, `sign-in ${by}`, limit, 15 * 60);
    this.byAddress = failuresAllowed("address", 50);
    this.byAccountAndAddress = failuresAllowed("both", 5);
    this.byAccount = failuresAllowed("account", 100);
  }

  /** Counts the attempt before the password is checked, so parallel guesses count too. Answers how to take it back. */
  async admit(email: string, address: string): Promise<() => Promise<unknown>> {
    const network = networkOf(address);
    const budgets = [
      [this.byAddress, network],
      [this.byAccountAndAddress, `${email} ${network}`],
      [this.byAccount, email],
    ] as const;
    const counted: Attempt[] = [];
    for (const [budget, key] of budgets) {
      const attempt = await budget.attempt(key);
      if (attempt.waitMs > 0) throw tooManyFailures(attempt.waitMs);
      counted.push(attempt);
    }
    return () => Promise.all(counted.map((attempt) => attempt.takeBack()));
  }
}

function tooManyFailures(waitMs: number): ToolgateError {
  const message = `Too many failed attempts. Try again in ${Math.ceil(waitMs / 60_000)} minutes.`;
  return new ToolgateError("RATE_LIMITED", message, { retry_after_seconds: Math.ceil(waitMs / 1000) });
}
