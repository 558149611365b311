import { expect, test } from "vitest";
import { maxPreparedTools, partsOf, type Prepared } from "./prepared";

test("only the latest tools keep their parts, and an earlier one can be prepared again", () => {
  const tools = Array.from({ length: maxPreparedTools + 10 }, (): Prepared => ({}));
  tools.forEach((tool, index) => (partsOf(tool).binding = index));
  expect(tools.findIndex(({ parts }) => parts)).toBe(10);
  expect(partsOf(tools[10]).binding).toBe(10);
  expect(partsOf(tools[0])).toEqual({});
  expect(tools.filter(({ parts }) => parts)).toHaveLength(maxPreparedTools);
});
