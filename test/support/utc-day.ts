import { setTimeout as sleep } from "node:timers/promises";
import { dayMs } from "@/server/platform/limits";

const marginMs = 120_000;

/** For tests of a daily count. Shortly before midnight in UTC, it waits for the new day. */
export async function stayWithinUtcDay(): Promise<void> {
  const leftMs = dayMs - (Date.now() % dayMs);
  if (leftMs < marginMs) await sleep(leftMs + 100);
}
