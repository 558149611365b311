import { expect, test } from "vitest";
import { Backoff } from "./waiting";

test("pauses double up to a minute, and start over after a healthy run", () => {
  const backoff = new Backoff();
  const after = (ranMs: number) => backoff.after(performance.now() - ranMs) / 1000;
  expect([0, 0, 0, 0, 0, 0, 0, 0, 0, 30_000, 0].map(after)).toEqual([0, 1, 2, 4, 8, 16, 32, 60, 60, 0, 1]);
});
