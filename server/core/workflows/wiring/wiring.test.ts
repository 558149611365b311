import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ExactNumber, parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { wireCalls } from "../drafts/wire-calls";
import { checkWiring } from "./check-wiring";
import { escapeText, parseText, writeReference } from "./references";
import { findUnresolvedInput, resolveArguments } from "./resolve";

const options = { seed: 11, numRuns: 300 };
const pieces = [
  "{",
  "}",
  "{{",
  "}}",
  "'",
  '"',
  "\\",
  ".",
  "[",
  "]",
  " ",
  "0",
  "a",
  "é",
  "inputs.x",
  "{{inputs.x}}",
  "__proto__",
];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
const { value: values } = fc.letrec<{ value: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(texts, fc.integer(), fc.constantFrom<Json>(null, true, new ExactNumber("9007199254740993"))),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(texts, tie("value")), { maxLength: 3 }).map((entries) => Object.fromEntries(entries)),
  ),
}));
const paths = fc.array(fc.oneof(texts, fc.nat(2)), { maxLength: 4 });
const resolve = (args, inputs = {}, results: Json[] = [], declared?) =>
  resolveArguments(args, { inputs, results, declared });

describe("for any text, path and value", () => {
  test("a reference that is written is read back, and finds its value unchanged", () => {
    const nest = (path, value) =>
      path.reduceRight(
        (inner, key) =>
          typeof key === "number" ? [...Array(key).fill(null), inner] : Object.fromEntries([[key, inner]]),
        value,
      );
    const findsItsValue = fc.property(paths, values, (path, value) => {
      const text = writeReference({ step: 1, path });
      expect(stringifyJson(resolve({ text }, { x: "expanded twice" }, [nest(path, value)]).text)).toBe(
        stringifyJson(value),
      );
    });
    fc.assert(findsItsValue, options);
  });

  test("escaped text is sent as it was, and so is what a reference brings into text", () => {
    const staysText = fc.property(texts, texts, texts, (before, x, after) => {
      expect(resolve({ [escapeText(before)]: escapeText(after) })).toEqual({ [before]: after });
      const text = `${escapeText(before)}{{inputs.x}}${escapeText(after)}.`;
      expect(resolve({ text }, { x }).text).toBe(`${before}${x}${after}.`);
    });
    fc.assert(staysText, options);
  });

  test("what passes the check either resolves or fails: no reference is sent as text", () => {
    const neverLeaks = fc.property(texts, (text) => {
      if (checkWiring({ text }, 1).issues.length > 0) return;
      if (text.includes("{{")) expect(() => resolve({ text })).toThrow(/has no value/);
      else expect(resolve({ text })).toEqual({ text });
    });
    fc.assert(neverLeaks, options);
  });

  test("a draft, given the logged results, sends the logged arguments", async () => {
    const replays = fc.asyncProperty(values, values, async (result, other) => {
      const args = { id: result, other };
      const { steps } = await wireCalls([{ args: {}, result: { id: result } }, { args }]);
      expect(checkWiring(steps[1] as JsonObject, 2).issues).toEqual([]);
      expect(stringifyJson(resolve(steps[1], {}, [{ id: result }]))).toBe(stringifyJson(args));
    });
    await fc.assert(replays, options);
  });
});

test("a whole reference keeps its type, and one inside text is written as JSON", () => {
  const result = parseJson('{"id":9007199254740993,"items":[{"n":1},{"n":2}],"a.b":null}');
  const args = {
    id: "{{ steps.1.result.id }}",
    list: ["{{steps.1.result.items[].n}}", "{{steps.1.result.items.1.n}}", '{{steps.1.result["a.b"]}}'],
    text: '{"id":{{steps.1.result.id}},"first":{{steps.1.result.items[0]}}}',
  };
  expect(stringifyJson(resolve(args, {}, [result]))).toBe(
    String.raw`{"id":9007199254740993,"list":[[1,2],2,null],"text":"{\"id\":9007199254740993,\"first\":{\"n\":1}}"}`,
  );
});

test.each(["{{name}}", "{{inputs.x}", "{{steps.1.x}}", "{{steps.one.result}}", "{{}}", "{{inputs..x}}", "a {{ b"])(
  "%s is malformed",
  (text) => expect(() => parseText(text)).toThrow(/is no reference/),
);

test("a missing value says what there is, and inherited members are no values", () => {
  expect(() => resolve({ a: "{{steps.1.result.user.mail}}" }, {}, [{ user: { email: "a" } }])).toThrow(
    /`user` in the result of step 1 is an object with the keys "email"/,
  );
  expect(() => resolve({ a: "{{inputs.constructor}}" })).toThrow(/no input `constructor`/);
  expect(() => resolve({ a: "{{steps.1.result.length}}" }, {}, [[1]])).toThrow(/a list of 1/);
});

test("an optional input that a run lacks leaves out its argument, but never a part of a text or a list", () => {
  const declared = [{ name: "label", required: false }];
  const unresolved = (args) => findUnresolvedInput([{ toolName: "t", arguments: args }], { inputs: {}, declared });
  expect(resolve({ a: 1, label: "{{inputs.label}}" }, {}, [], declared)).toEqual({ a: 1 });
  expect(unresolved({ label: "{{inputs.label}}", id: "{{steps.1.result}}" })).toBeUndefined();
  for (const label of ["is:{{inputs.label}}", ["{{inputs.label}}"]]) {
    expect(() => resolve({ label }, {}, [], declared)).toThrow(/no input `label`/);
    expect(unresolved({ label })?.stepNumber).toBe(1);
  }
});

test("references can't multiply a value past the limit of a request", () => {
  expect(() => resolve({ a: "{{inputs.x}}".repeat(20) }, { x: "x".repeat(1_000_000) })).toThrow(/Refer to less/);
});
