import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "@/server/platform/json";
import { findJson } from "./structured-answer";

test("an object or a list is found whole, however a model wraps it", () => {
  const members = fc.jsonValue({ maxDepth: 3 });
  const values = fc.oneof(fc.array(members), fc.dictionary(fc.string(), members));
  const wraps = fc.constantFrom(
    ["", ""],
    ["```json\n", "\n```"],
    ["Sure [1]:\r\n```\r\n", "\r\n```"],
    ["Here: ", ". Enjoy!"],
  );
  fc.assert(
    fc.property(values, wraps, (value, [before, after]) => {
      const text = JSON.stringify(value);
      fc.pre(!text.includes("```"));
      expect(stringifyJson(findJson(before + text + after))).toBe(text);
    }),
    { seed: 1 },
  );
});

test.each(["", "No.", '{"a": 1', '[{"a": 1}, {"b":'])("%j holds none, not even a part", (text) => {
  expect(findJson(text)).toBeUndefined();
});
