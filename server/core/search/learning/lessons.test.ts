import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { dayMs } from "@/server/platform/limits";
import { learningLimits } from "../tuning/limits";
import { Lessons, type Lesson } from "./lessons";
import { RecentSearches } from "./recent-searches";

const nowMs = 100 * dayMs;
const terms = fc.subarray([..."abcdef"], { minLength: 1 });
const lesson = (memberId: fc.Arbitrary<string>) =>
  fc.record({
    memberId,
    terms: terms.map((some) => some.join(" ")),
    toolId: fc.constantFrom("x", "y"),
    uses: fc.integer({ min: 1, max: 1000 }),
    lastMs: fc.nat(2e9).map((ms) => ms * 5),
  });

function nudgesOf(all: Lesson[], query: string[], atMs = nowMs) {
  const lessons = new Lessons();
  for (const one of all) lessons.add(one);
  return lessons.nudges(query, atMs);
}

test.each([
  ["all members", fc.string(), learningLimits.maxNudge],
  ["one member", fc.constant("one"), learningLimits.maxNudge * learningLimits.memberShare],
])("whatever %s do, a nudge stays within its bound", (_, member, bound) => {
  const property = fc.property(fc.array(lesson(member), { size: "medium" }), terms, (all, query) =>
    [...nudgesOf(all, query).values()].every((factor) => factor >= 1 && factor <= 1 + bound),
  );
  fc.assert(property, { seed: 1 });
});

test("a lesson nudges exactly the searches that share half of their terms with it", () => {
  const property = fc.property(fc.array(lesson(fc.constant("one"))), terms, (all, query) => {
    const isLike = (own: string[]) =>
      own.filter((term) => query.includes(term)).length * 2 >= new Set([...own, ...query]).size;
    const expected = all.filter((one) => isLike(one.terms.split(" "))).map(({ toolId }) => toolId);
    expect(new Set(nudgesOf(all, query).keys())).toEqual(new Set(expected));
  });
  fc.assert(property, { seed: 1 });
});

test("three members outweigh one who repeats it, and a lesson fades", () => {
  const taught = (memberId: string, toolId: string, uses: number) => ({
    memberId,
    toolId,
    uses,
    terms: "a",
    lastMs: nowMs,
  });
  const all = [taught("one", "x", 1000), ...["two", "three", "four"].map((member) => taught(member, "y", 1))];
  const gainOf = (toolId: string, atMs?: number) => (nudgesOf(all, ["a"], atMs).get(toolId) ?? 1) - 1;
  expect(gainOf("y")).toBeGreaterThan(gainOf("x"));
  expect(gainOf("x", nowMs + learningLimits.halfLifeDays * dayMs)).toBeCloseTo(gainOf("x") / 2);
});

test("a call is put down to the latest search that showed its tool, once, and only within the window", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const recent = new RecentSearches();
  const claim = (toolId: string, caller = "me") => recent.claim(caller, toolId)?.terms();
  recent.add("me", { terms: () => "first", shownToolIds: ["x", "y", "z"] });
  recent.add("me", { terms: () => "second", shownToolIds: ["y"] });
  expect(claim("x", "someone else")).toBeUndefined();
  expect(["x", "y", "y", "unshown"].map((toolId) => claim(toolId))).toEqual(["first", "second", undefined, undefined]);
  vi.advanceTimersByTime(learningLimits.windowMinutes * 60_000 + 1);
  expect(claim("z")).toBeUndefined();
});
