import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeTexts } from "./merge";

test("edits to different lines are both kept, with their line ends", () => {
  expect(mergeTexts("a\r\nb\nc\n", "A\r\nb\nc\n", "a\r\nb\nc\nd")).toBe("A\r\nb\nc\nd");
});

test.each([
  ["A\nb\n", "x\nb\n"],
  ["A\nb\n", "a\nB\n"],
  ["a\nb\nc\n", "a\nb\nd\n"],
])("edits that touch are not merged: %j and %j", (mine, theirs) => {
  expect(mergeTexts("a\nb\n", mine, theirs)).toBeUndefined();
});

test("a side that changed nothing leaves the other's text", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "b", "\n", "\r\n") });
  fc.assert(
    fc.property(texts, texts, (base, text) => {
      expect([mergeTexts(base, text, base), mergeTexts(base, base, text)]).toEqual([text, text]);
    }),
    { seed: 1 },
  );
});
