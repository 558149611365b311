import { history, undo } from "@codemirror/commands";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createExactState, exactTextOf } from "./exact-text";

test.each([
  ["\ufeffa\r\nb\r\n", { from: 1, insert: "\nx" }, "\ufeffa\r\nx\r\nb\r\n"],
  ["a\r\nb\nc\r\nd", { from: 2, to: 3, insert: "B" }, "a\r\nB\nc\r\nd"],
  ["a\r\nb\nc\r\nd", { from: 0, to: 2 }, "b\nc\r\nd"],
  [
    "a\nb\r\nc\r\n",
    [
      { from: 0, insert: "x\n" },
      { from: 2, to: 4 },
    ],
    "x\r\na\nc\r\n",
  ],
])("an edit to %j leaves the other lines' ends alone", (text, changes, expected) => {
  expect(exactTextOf(createExactState(text, []).update({ changes }).state)).toBe(expected);
});

test("any text comes back exactly, unedited or with its edits undone", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "\n", "\r\n", "\r", "\ufeff") });
  fc.assert(
    fc.property(texts, fc.array(fc.tuple(fc.nat(), fc.nat(3), texts)), (text, edits) => {
      let state = createExactState(text, history());
      expect(exactTextOf(state)).toBe(text);
      for (const [at, length, insert] of edits) {
        const from = at % (state.doc.length + 1);
        state = state.update({ changes: { from, to: Math.min(from + length, state.doc.length), insert } }).state;
      }
      while (undo({ state, dispatch: (transaction) => (state = transaction.state) }));
      expect(exactTextOf(state)).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});
