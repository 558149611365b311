import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../json";
import { compileArgumentCheck } from "./validator";

function faultOf(schema, args) {
  const check = compileArgumentCheck(parseJson(schema));
  try {
    check(parseJson(args));
  } catch (error) {
    return error.message;
  }
}
const accepts = (schema, value) => faultOf(`{"properties":{"n":${schema}}}`, `{"n":${value}}`) === undefined;

test.each([
  ['{"maximum":9223372036854775807}', "9223372036854775807", "9223372036854775808"],
  ['{"maximum":9007199254740992}', "9007199254740992", "9007199254740993"],
  ['{"exclusiveMinimum":0}', "1e-400", "0.0"],
  ['{"minimum":1,"exclusiveMinimum":true}', "1.00000000000000000001", "1"],
  ['{"type":"integer"}', "1.0", "9007199254740993.5"],
  ['{"type":"integer"}', "1e400", "1.00000000000000000001"],
  ['{"multipleOf":0.01}', "19.99", "19.999"],
  ['{"multipleOf":8}', "1e999999999", "1e2"],
  ['{"enum":[9007199254740993]}', "9007199254740993", "9007199254740992"],
  ['{"const":{"a":[1]}}', '{"a":[1.0]}', '{"a":[1.000000000000000000001]}'],
  ['{"uniqueItems":true}', "[9007199254740992,9007199254740993]", "[1,1.0]"],
  ['{"items":{"maximum":10}}', "[1,10.0]", "[1,10.000000000000000000001]"],
  ['{"additionalProperties":{"maximum":1}}', '{"__proto__":1.0}', '{"a":1,"__proto__":2.0}'],
  ['{"type":"string"}', '"1.0"', "1.0"],
  ['{"type":"object"}', "{}", "1.0"],
  ['{"maxLength":2.0}', '"ab"', '"abc"'],
  ['{"required":["constructor"]}', '{"constructor":1}', "{}"],
  ['{"pattern":"^\\\\u0041+$"}', '"AA"', '"AA\\n"'],
  ['{"pattern":"^(?!x)"}', '"a"', '"x"'],
])("%s takes %s and refuses %s", (schema, good, bad) => {
  expect([accepts(schema, good), accepts(schema, bad)]).toEqual([true, false]);
});

test("bounds and multiples agree with big integers", () => {
  const large = fc.bigInt(-(10n ** 25n), 10n ** 25n);
  fc.assert(
    fc.property(large, fc.bigInt(-2n, 2n), fc.bigInt(1n, 40n), (limit, step, unit) => {
      const value = limit + step;
      expect(accepts(`{"minimum":${limit}}`, value)).toBe(value >= limit);
      expect(accepts(`{"multipleOf":${unit}}`, `${value}e2`)).toBe((value * 100n) % unit === 0n);
    }),
    { seed: 1 },
  );
});

test("every fault is named, and an undeclared argument gets its nearest", () => {
  const schema =
    '{"properties":{"message":{},"to":{"items":{"type":"string"}}},"required":["message"],"additionalProperties":false}';
  expect(faultOf(schema, '{"mesage":1,"to":["a",2]}')).toBe(
    "`message` is required. `mesage` is not a known argument; the nearest is `message`. `to.1` must be string.",
  );
});

test("the arguments are never changed", () => {
  const args = parseJson('{"n":1.50}');
  compileArgumentCheck({ properties: { other: { default: 1 } } })(args);
  expect(stringifyJson(args)).toBe('{"n":1.50}');
});

test("each dialect keeps its own meaning of items", () => {
  const draft7 =
    '{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"n":{"items":[{"type":"string"}]}}}';
  expect(faultOf(draft7, '{"n":["a",1]}')).toBeUndefined();
  expect(faultOf(draft7, '{"n":[1]}')).toContain("must be string");
  expect(accepts('{"prefixItems":[{"type":"string"}]}', "[1]")).toBe(false);
});

test("a schema can't switch its own checking off", () => {
  expect(faultOf('{"$async":true,"required":["a"]}', "{}")).toContain("`a` is required");
});

test("a pattern that backtracks without end still gets an answer", () => {
  const text = `"${"a".repeat(60)}!"`;
  expect(accepts('{"pattern":"^(a+)+$"}', text)).toBe(false);
  expect(faultOf('{"properties":{"n":{"pattern":"^(?=a)(a+)+$"}}}', `{"n":${text}}`)).toContain("takes too long");
});

test("many values share one time limit, and quick ones pass it", () => {
  const schema = '{"items":{"pattern":"^(?=a)(a+)+$|!"}}';
  const many = (text) => JSON.stringify(Array(20_000).fill(text));
  expect(accepts(schema, many("aa"))).toBe(true);
  expect(faultOf(`{"properties":{"n":${schema}}}`, `{"n":${many(`${"a".repeat(19)}!`)}}`)).toContain("takes too long");
});

test.each([
  ["gets its first fault", (op, next) => ({ op, next }), "must be object"],
  ["is refused if even that takes too long", (op, next) => ({ next, op }), "takes too long"],
])("a deep value under a recursive oneOf %s", (_outcome, propertiesOf, fault) => {
  const branch = (op) => ({ type: "object", properties: propertiesOf({ const: op }, { $ref: "#" }) });
  const schema = JSON.stringify({ oneOf: ["a", "b", "c"].map(branch) });
  const nested = (depth, leaf) => '{"op":"a","next":'.repeat(depth) + leaf + "}".repeat(depth);
  const check = compileArgumentCheck(parseJson(schema));
  expect(() => check(parseJson(nested(60, "1")))).toThrow(fault);
  expect(() => check(parseJson(nested(4, '{"op":"b"}')))).not.toThrow();
});

test("ten faults are shown, and the rest only mentioned", () => {
  const args = JSON.stringify(Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`name${n}`, 1])));
  expect(faultOf('{"properties":{"name":{}},"additionalProperties":false}', args)).toMatch(
    /^(`name\d` is not a known argument; the nearest is `name`. ){10}There are more faults.$/,
  );
});

test("a reference to another document is never fetched", () => {
  expect(() => compileArgumentCheck({ $ref: "https://schemas.example/a.json" })).toThrow("can't resolve");
});
