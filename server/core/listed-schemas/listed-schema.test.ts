import { Ajv2020 } from "ajv/dist/2020";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "@/server/platform/json";
import { expectStrictSchema } from "@/test/support/strict-client";
import { aliasesIn, listedName, withRealNames } from "./aliases";
import { toListedSchema } from "./listed-schema";

const name = fc.constantFrom("a", "price>", "price<", "confirm_token", listedName("price>"));
const scalar = fc.constantFrom(null, true, 0, 1.5, 3, "", "x", "long text");
const objectOf = (member) => fc.dictionary(name, member, { maxKeys: 3, noNullPrototype: true });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie("value"), { maxLength: 2 }), objectOf(tie("value"))),
}));
const type = fc.constantFrom("object", "array", "string", "number", "integer", ["array", "null"], ["object", "string"]);

const { keywords } = fc.letrec((tie) => {
  const inner = fc.oneof({ maxDepth: 3, depthIdentifier: "schema" }, fc.constantFrom({}, true, false), tie("keywords"));
  const member = fc.oneof({ arbitrary: inner, weight: 6 }, { arbitrary: fc.constant({ $ref: "#" }), weight: 1 });
  const several = fc.array(inner, { minLength: 1, maxLength: 3 });
  const properties = objectOf(member);
  const choices = [
    ...[{ type }, { properties }, { properties, additionalProperties: member }, { items: member }],
    ...[{ required: fc.uniqueArray(name, { maxLength: 2 }) }, { prefixItems: several, items: inner }],
    ...[{ oneOf: several }, { anyOf: several }, { allOf: several }, { if: inner, then: inner }, { not: inner }],
    ...[{ enum: fc.array(value, { minLength: 1, maxLength: 1 }) }, { minimum: fc.nat(2), maxLength: fc.nat(2) }],
    { patternProperties: fc.record({ "^price": inner }), additionalProperties: fc.constant(false) },
  ];
  const parts = fc.array(fc.oneof(...choices.map((one) => fc.record(one))), { minLength: 1, maxLength: 3 });
  return { keywords: parts.map((list) => Object.assign({}, ...list)) };
});

test("the listed form is strict and accepts whatever the full schema does, and its aliases map back exactly", () => {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } });
  let accepted = 0;
  fc.assert(
    fc.property(keywords, fc.array(objectOf(value), { minLength: 30, maxLength: 30 }), (generated, samples) => {
      // Declaring every name somewhere gives each its alias.
      const declared = { required: fc.sample(name, { seed: 1, numRuns: 50 }) };
      const full = JSON.parse(JSON.stringify({ ...generated, type: "object", $defs: { declared } }));
      const { schema } = toListedSchema(full);
      expectStrictSchema(schema);
      const [fullAccepts, listedAccepts] = [ajv.compile(full), ajv.compile(schema)];
      for (const args of samples.filter((sample) => fullAccepts(sample))) {
        const text = JSON.stringify(args).replace(/"([^"]+)":/g, (_, key) => `"${listedName(key)}":`);
        expect(listedAccepts(JSON.parse(text)), text).toBe(true);
        expect(withRealNames(JSON.parse(text), aliasesIn(full))).toEqual(args);
        accepted++;
      }
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(accepted).toBeGreaterThan(700);
});

test("distinct names get distinct aliases that any client takes", () => {
  const names = fc.uniqueArray(fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^x{70}[<>$ ]$/)));
  fc.assert(
    fc.property(names, (real) => {
      const listed = real.map(listedName);
      expect(new Set(listed.filter((one) => /^[\w.-]{1,64}$/.test(one))).size).toBe(real.length);
    }),
    { seed: 1 },
  );
});

test("references are inlined, constraints merge to the tighter, and long numbers stay numbers", () => {
  const full = parseJson(`{
    "allOf": [{ "$ref": "#/$defs/base" }, { "properties": { "n": { "type": "integer", "maximum": 10.0 } } }],
    "$defs": { "base": { "required": ["n"], "properties": { "n": { "type": "number", "maximum": 1e30 } } } }
  }`);
  expect(toListedSchema(full)).toMatchObject({
    schema: { type: "object", required: ["n"], properties: { n: { type: "integer", maximum: 10 } } },
    isAbridged: false,
  });
});

test.each(["properties", "allOf"])("references that double at each of 40 levels of %s are abridged", (keyword) => {
  const level = (index) => {
    const next = { $ref: `#/$defs/${index + 1}` };
    return { type: "object", [keyword]: keyword === "allOf" ? [next, next] : { a: next, b: next } };
  };
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [index, level(index)]));
  const { schema, isAbridged } = toListedSchema({ $ref: "#/$defs/0", $defs: { ...$defs, 40: {} } });
  expect([isAbridged, JSON.stringify(schema).length <= 24_000]).toEqual([true, true]);
});

test("a number that JavaScript would round is told in words", () => {
  const id = '{"enum":[9007199254740993],"default":9007199254740993,"maximum":1e999,"minimum":1.0}';
  expect(toListedSchema(parseJson(`{"properties":{"id":${id}}}`)).schema.properties.id).toEqual({
    minimum: 1,
    description: "maximum: 1e999. enum: [9007199254740993]. default: 9007199254740993.",
  });
});
