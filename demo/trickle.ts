import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "./history";
import { liveCalls, makeCall } from "./sample-calls";
import type { People } from "./seed-people";

/** Often enough to watch, and seldom enough that a day of it neither dwarfs the history nor spends the quota. */
const pauseMs = { first: 3000, longest: 120_000, growth: 1.03 };

/** The seeding ends with every kind of failure, which would otherwise top the log. */
const openingCalls = 16;

/** Makes real calls for as long as the demo runs. */
export async function trickleCalls(url: string, people: People): Promise<never> {
  const random = seededRandom(7);
  const urn = liveCalls.flatMap((call) => Array<typeof call>(Math.ceil(call.perHour)).fill(call));
  async function callOnce() {
    const call = urn[Math.floor(random() * urn.length)];
    // Whoever is looking around may have revoked this key, as they are welcome to.
    if (call) await makeCall(url, people, call).catch(() => undefined);
  }
  for (let made = 0; made < openingCalls; made++) await callOnce();
  for (let pause = pauseMs.first; ; pause = Math.min(pause * pauseMs.growth, pauseMs.longest)) {
    await sleep(pause);
    await callOnce();
  }
}
