import fc from "fast-check";
import { expect, test } from "vitest";
import { coUseLimits } from "../limits";
import { CoUseTally } from "./co-use-tally";

const calls = fc.array(
  fc.record({
    member: fc.constantFrom("m1", "m2", "m3"),
    session: fc.constantFrom("", "", "", "s"),
    tool: fc.constantFrom("anchor", "a", "a", "b", "b", "c", "d", "e"),
    minutesBefore: fc.constantFrom(0, 0, 0, 0, 0, 1, 5, 10),
    passes: fc.boolean(),
  }),
  { maxLength: 150, size: "max" },
);

/** The rule as it is written, with no care for speed. */
function plainRanking(log) {
  const counted = log.filter((call) => {
    const thread = log.filter(({ member, session }) => member === call.member && session === call.session);
    const isNear = (other, place) =>
      other.tool === "anchor" &&
      Math.abs(place - thread.indexOf(call)) <= coUseLimits.callsApart &&
      Math.abs(other.atMs - call.atMs) <= coUseLimits.minutesApart * 60_000;
    return call.tool !== "anchor" && thread.some(isNear);
  });
  return [...new Set(counted.map(({ tool }) => tool))].map((toolName) => {
    const members = counted.filter(({ tool }) => tool === toolName).map(({ member }) => member);
    const distinct = [...new Set(members)];
    // The product orders as the sum of its logarithms does, and is exact.
    const weight = distinct.reduce((all, id) => all * (1 + members.filter((one) => one === id).length), 1);
    return { toolName, weight };
  });
}

test("one pass over the log finds what comparing every two calls does, in the same order", () => {
  const property = fc.property(calls, (drawn) => {
    let atMs = 0;
    const log = drawn.map((call) => ({ ...call, atMs: (atMs -= call.minutesBefore * 60_000) }));
    const tally = new CoUseTally("anchor");
    for (const call of log) {
      tally.add(call.member, call.session, call.tool, call.atMs);
      if (call.passes) tally.passTo(call.atMs);
    }
    const [ranked, expected] = [tally.rank(), plainRanking(log)];
    expect(ranked.toSorted()).toEqual(expected.map(({ toolName }) => toolName).toSorted());
    const weights = ranked.map((toolName) => expected.find((one) => one.toolName === toolName)!.weight);
    expect(weights).toEqual(weights.toSorted((a, b) => b - a));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
