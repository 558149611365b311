import fc from "fast-check";
import { expect, test } from "vitest";
import { ExactNumber, stringifyJson } from "@/server/platform/json";
import { locate, readYaml, writeYaml } from "./yaml-text";

const lookalikes = [
  "no",
  "On",
  "null",
  "~",
  "1e3",
  "007",
  "0x1F",
  "1_000",
  "1:30",
  "2027-01-02",
  ".inf",
  "<<",
  "=",
  "",
];
const marks = [
  " a",
  "a ",
  "a\n",
  "\n\n a",
  "- a",
  "a: b",
  "a #b",
  "{",
  "*a",
  "\ufeff",
  "\u0085",
  "\r",
  "\0",
  "\ud800",
  "__proto__",
];
const texts = fc.oneof(fc.constantFrom(...lookalikes, ...marks), fc.string({ unit: "binary" }), fc.string());
const numbers = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.constantFrom("9007199254740993", "1.10", "1e3", "-0", "1E+2", "9".repeat(40)).map((text) => new ExactNumber(text)),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    texts,
    numbers.filter((number) => !Object.is(number, -0)),
    fc.constantFrom(null, true, false),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(texts, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

test("any value is read back as it was written, on one line or in a block", () => {
  fc.assert(
    fc.property(value, (one) => {
      const sections = { block: one, subject: { parameter_policies: [{ value: one }] } };
      expect(stringifyJson(readYaml(writeYaml(sections)))).toBe(stringifyJson(sections));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test.each([
  ["a: 1\nb:\n  c: 1\n  c: 2\na: 2\n", "Line 4, b.c: This key is given twice. Keep one.\nLine 5, a: This key"],
  ['{"a": 1,\n"a": 2}', "Line 2, a: This key is given twice"],
  ["a:\n  - 007\n", "Line 2, a[0]: Put this in quotes"],
  ["a: 1\nb: [\n", "Line 3: This is not valid YAML"],
  ["a: 1\n---\nb: 2\n", "single document"],
  ["```yaml\na: 1\n```", "Remove the ``` lines"],
  ["a:\n  - b:\u00a0c\n    d: 1", "no-break spaces"],
  ["- a\n", "It must hold sections"],
  ["", "empty"],
])("%j is refused", (text, message) => {
  expect(() => readYaml(text)).toThrow(message);
});

test("aliases work, but not those that expand without end", () => {
  expect(readYaml("a: &one [1]\nb: *one")).toEqual({ a: [1], b: [1] });
  const levels = Array.from({ length: 12 }, (_, at) => `l${at + 1}: &l${at + 1} [${Array(9).fill(`*l${at}`).join()}]`);
  expect(() => readYaml(["l0: &l0 x", ...levels].join("\n"))).toThrow("aliases expand too far");
  expect(() => readYaml("a: &a [*a]")).toThrow("nested more than");
});

test("a fault gets the line of its path, or of the nearest that is there", () => {
  const faults = ["a[1].b", "a[1].absent", "c"].map((path) => ({ path, message: "" }));
  const text = "\ufeffa:\r\n  - x\r\n  - y: 1\r\n    b: 2\r\n\r\nc:\r\n";
  expect(locate(text, faults).map(({ line }) => line)).toEqual([4, 3, 6]);
});
