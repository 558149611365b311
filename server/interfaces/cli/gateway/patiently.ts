import { setTimeout as sleep } from "node:timers/promises";
import { isFailure } from "../failure";

const maxWaits = 5;

/** For a command of many requests, which would lose its work to the key's rate. A refused request did nothing. */
export async function patiently<T>(request: () => Promise<T>): Promise<T> {
  for (let waits = 0; ; waits++) {
    try {
      return await request();
    } catch (error) {
      if (!isFailure(error, "RATE_LIMITED") || waits === maxWaits) throw error;
      await sleep(1000 * (Number(error.details.retry_after_seconds) || 1));
    }
  }
}
