import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { controlOf, readFields, toTexts } from "./argument-texts";
import { SchemaShape } from "./schema-shape";

const fields = new SchemaShape({
  allOf: [{ properties: { text: { anyOf: [{ type: "string" }, { type: "null" }] } } }, { $ref: "#" }],
  properties: {
    id: { $ref: "#/$defs/an%20id" },
    flag: { type: "boolean" },
    size: { enum: ["1", 1] },
    parent: { $ref: "#" },
  },
  required: ["text"],
  $defs: { "an id": { type: "integer" } },
}).properties;

test("fields are found across references, and the required come first", () => {
  const controls = fields.map(({ name, shape }) => `${name}: ${controlOf(shape)}`);
  expect(controls).toEqual(["text: text", "id: number", "flag: choice", "size: choice", "parent: json"]);
});

test("the form holds arguments exactly, or says that it can't", () => {
  const values = fc.oneof(
    fc.json({ maxDepth: 1 }),
    fc.constantFrom("9007199254740993", "1.10", "1", '"1"', '""', '" "', "true"),
  );
  const calls = fc.dictionary(fc.constantFrom("text", "id", "flag", "size", "parent", "other"), values, { maxKeys: 2 });
  let heldCount = 0;
  fc.assert(
    fc.property(calls, (call) => {
      const args: JsonObject = Object.fromEntries(Object.entries(call).map(([name, text]) => [name, parseJson(text)]));
      const converted = toTexts(fields, args);
      if ("problem" in converted) return;
      heldCount++;
      const read = readFields(fields, converted.texts).args;
      expect(stringifyJson(Object.entries(read).sort())).toBe(stringifyJson(Object.entries(args).sort()));
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(heldCount).toBeGreaterThan(100);
});
