import { expect, test } from "vitest";
import type { Caller } from "../identity/caller";
import { crowdedAt, maxCallsInFlight, requireFairShare } from "./fair-share";

const callerOf = (organization: string, member: string) =>
  ({ organization: { id: organization }, member: { id: `${organization} ${member}` } }) as Caller;

test("a member who takes all they can leaves room for the next, and so does an organization", () => {
  const flights: { caller: Caller }[] = [];
  function takeAll(caller: Caller): number {
    const before = flights.length;
    expect(() => {
      for (;;) {
        requireFairShare(flights, caller);
        flights.push({ caller });
      }
    }).toThrow(expect.objectContaining({ code: "OVERLOADED", details: { sent: false, retry_after_seconds: 1 } }));
    return flights.length - before;
  }
  expect(takeAll(callerOf("a", "1"))).toBe(crowdedAt);
  expect([takeAll(callerOf("a", "2")), takeAll(callerOf("a", "3"))]).toEqual([512, 0]);
  expect(takeAll(callerOf("b", "1"))).toBe(512);
  expect(flights.length).toBeLessThan(maxCallsInFlight);
});
