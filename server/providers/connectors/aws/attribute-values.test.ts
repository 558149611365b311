import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { fromItem, toItem } from "./attribute-values";

const bytes = fc.uint8Array({ maxLength: 8 }).map((array) => Buffer.from(array));
const number = fc.oneof(
  fc.bigInt().map(String),
  fc.nat().map((n) => `${n}.12345678901234567890123`),
);
const name = fc.oneof(fc.string(), fc.constantFrom("$set", "$binary", "$map"));
const { item } = fc.letrec((tie) => ({
  item: fc.dictionary(name, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 4 },
    ...Object.entries({
      ...{ S: fc.string(), N: number, B: bytes, BOOL: fc.boolean(), NULL: fc.constant(true) },
      ...{ SS: fc.array(fc.string(), { minLength: 1 }), NS: fc.array(number, { minLength: 1 }) },
      ...{ BS: fc.array(bytes, { minLength: 1 }), L: fc.array(tie("value"), { maxLength: 3 }), M: tie("item") },
    }).map(([type, values]) => (values as fc.Arbitrary<unknown>).map((value) => ({ [type]: value }))),
  ),
}));

test("an item that is read as JSON text and put back is the same item", () => {
  fc.assert(
    fc.property(item, (stored) => {
      const sent = parseJson(stringifyJson(fromItem(stored as never))) as JsonObject;
      expect(toItem(sent, "item")).toEqual(stored);
    }),
    { seed: 12, numRuns: 300 },
  );
});

test("numbers that JSON would not write so are read", () => {
  expect(fromItem({ n: { NS: ["+1", ".5", "-.5", "007", "0", "-0.25"] } })).toEqual({
    n: { $set: [1, 0.5, -0.5, 7, 0, -0.25] },
  });
});

test.each([{ $set: [] }, { $set: [1, "a"] }, { $set: "a" }, { $binary: 5 }, { $map: [] }])("%j is refused", (tags) => {
  expect(() => toItem({ tags }, "item")).toThrow(/item\.tags/);
});
