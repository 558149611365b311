import { networkOf } from "@/server/platform/client-addresses";
import type { Database } from "@/server/platform/database/database";
import { ToolgateError } from "@/server/platform/errors";
import { Throttle, type Attempt } from "../rates/throttle";
import { appLimits } from "./app-limits";

/** Limits what can be done with no key. */
export class AppThrottles {
  private readonly starts: Throttle;
  private readonly guesses: Throttle;
  private readonly polls: Throttle;

  constructor(database: Database) {
    this.starts = new Throttle(database, "app starts", appLimits.startsPerMinute, 60);
    this.guesses = new Throttle(database, "user codes", appLimits.wrongUserCodes, 15 * 60);
    // A second short, so that an honest poll is not refused because the one before it was delayed.
    this.polls = new Throttle(database, "device polls", 1, appLimits.pollSeconds - 1);
  }

  async admitStart(things: string, address: string): Promise<void> {
    await admit(this.starts, `${things} ${networkOf(address)}`, `Too many ${things} from this address.`);
  }

  /** Counts the attempt before the code is looked up, so parallel guesses count too. Answers how to take it back. */
  async admitGuess(person: string): Promise<() => Promise<unknown>> {
    return (await admit(this.guesses, person, "Too many wrong codes.")).takeBack;
  }

  async isPollEarly(codeHash: string): Promise<boolean> {
    return (await this.polls.attempt(codeHash)).waitMs > 0;
  }
}

async function admit(budget: Throttle, key: string, problem: string): Promise<Attempt> {
  const attempt = await budget.attempt(key);
  if (attempt.waitMs === 0) return attempt;
  const seconds = Math.ceil(attempt.waitMs / 1000);
  const wait = seconds > 90 ? `${Math.ceil(seconds / 60)} minutes` : `${seconds} seconds`;
  throw new ToolgateError("RATE_LIMITED", `${problem} Try again in ${wait}.`, { retry_after_seconds: seconds });
}
