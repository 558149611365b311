import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "./canonical-json";
import { parseJson, stringifyJson } from "./json";

const seeded = { seed: 1, numRuns: 500 };
const numberText = fc.stringMatching(/^-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?([eE][+-]?[0-9]{1,4})?$/);
const stringText = fc
  .oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^["\\[\]{}0-9.,:]*$/))
  .map((s) => JSON.stringify(s));
const { document } = fc.letrec((tie) => ({
  document: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(numberText, stringText, fc.constantFrom("true", "false", "null")),
    fc.array(tie("document"), { maxLength: 4 }).map((items) => `[${items.join()}]`),
    fc.array(tie("document"), { maxLength: 4 }).map((items) => `{${items.map((item, i) => `"k${i}":${item}`).join()}}`),
  ),
}));

test("any JSON text comes back digit for digit", () => {
  fc.assert(
    fc.property(document, (text) => stringifyJson(parseJson(text)) === text),
    seeded,
  );
});

test("so does a text with more exact numbers than are marked, beside values that JSON leaves out", () => {
  const many = `[${"1.0,".repeat(3000)}2.50]`;
  fc.assert(
    fc.property(document, (text) => stringifyJson(parseJson(`[${many},${text}]`)) === `[${many},${text}]`),
    { ...seeded, numRuns: 50 },
  );
  const odd = { gone: undefined, list: [undefined], when: new Date(0), toJSON: "a key" };
  expect(stringifyJson([parseJson(many), odd])).toBe(`[${many},${JSON.stringify(odd)}]`);
  expect(() => parseJson(many, 128, 3000)).toThrow("more than 3000 numbers");
});

test("numbers at the edges of the quick check keep their digits", () => {
  const text = "[-0,0,-0.5,0.000001,0.0000001,-0.0000001,1.0000001,999999999999999,0.1234567890123,100,1E2,1e21]";
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test.each([
  ['{"a":1.0,"a":2}', '{"a":2}'],
  ['{"a":2,"a":1.0}', '{"a":1.0}'],
  ['{"a":{"length":0.0},"a":[]}', '{"a":[]}'],
  ['{"a":[[1.0]],"a":null}', '{"a":null}'],
  ['{"b":1.0,"2":2.0,"\\u0061\\"":[3.0]}', '{"2":2.0,"b":1.0,"a\\"":[3.0]}'],
])("repeated, numeric and escaped keys: %s", (text, read) => {
  expect(stringifyJson(parseJson(text))).toBe(read);
});

test("it accepts exactly what JSON.parse accepts", () => {
  const accepts = (parse, text) => {
    try {
      parse(text);
      return true;
    } catch {
      return false;
    }
  };
  const damaged = fc
    .tuple(document, fc.nat(), fc.constantFrom(...'"\\-.0e,:{}[] ', ""))
    .map(([text, at, character]) => {
      const cut = at % text.length;
      return text.slice(0, cut) + character + text.slice(cut + 1);
    });
  fc.assert(
    fc.property(damaged, (text) => accepts(parseJson, text) === accepts(JSON.parse, text)),
    { ...seeded, examples: [["{1.0:2}"], ["{1.0 :2}"], ["[01.0]"], ["[-01.0]"], ["-"]] },
  );
});

test("a number that is written as JavaScript writes it stays a plain one", () => {
  fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (n) => parseJson(String(n)) === n),
    seeded,
  );
});

test("a syntax error beside an exact number quotes the real text", () => {
  expect(() => parseJson("[1.0,x]")).toThrow('"[1.0,x]"');
});

test("__proto__ is a key like any other", () => {
  const text = '{"__proto__":{"admin":1.0}}';
  expect(parseJson(text).admin).toBeUndefined();
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test("nesting is refused past 128 levels, and brackets in strings don't count", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(stringifyJson(parseJson(nested(128)))).toBe(nested(128));
  expect(() => parseJson(nested(129))).toThrow("128 levels");
  expect(parseJson(`"${nested(500)}"`)).toBe(nested(500));
});

test("another serializer keeps the digits as a string", () => {
  expect(JSON.stringify(parseJson("[9007199254740993]"))).toBe('["9007199254740993"]');
});

test("canonical text ignores the order of keys and nothing else", () => {
  const canonical = (text) => canonicalJson(parseJson(text));
  expect(canonical('{"b":[1,{"y":1,"x":2}],"a":null}')).toBe(canonical('{"a":null,"b":[1,{"x":2,"y":1}]}'));
  expect(canonical("[9007199254740993]")).not.toBe(canonical("[9007199254740992]"));
  expect(canonical('["1"]')).not.toBe(canonical("[1]"));
});
