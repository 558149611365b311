import fc from "fast-check";
import { expect, test } from "vitest";
import { translatorFor } from "@/components/i18n/translators";
import { toTexts } from "@/components/tools/argument-texts";
import { SchemaShape } from "@/components/tools/schema-shape";
import { resolveArguments } from "@/server/core/workflows/wiring/resolve";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { readDefinition } from "./definition-json";
import { mergeEdits, normalized, readArguments, toDefinition, toDraft, undeclaredInputs, withStepOrder } from "./draft";
import type { Draft } from "./draft";
import { referenceSource } from "./reference-source";
import { problemsOfStep } from "./refusal";
import { looksLikeReference } from "./rewire";

const t = await translatorFor("en");

const fields = new SchemaShape({
  properties: { text: { type: "string" }, count: { type: "integer" }, list: { type: "array" } },
}).properties;

function inForms(draft: Draft): Draft {
  const steps = draft.steps.map((step) => {
    const converted = toTexts(fields, readArguments(step).args!, looksLikeReference);
    if ("problem" in converted) throw new Error(converted.problem(t));
    return { ...step, args: { fields, ...converted } };
  });
  return { ...draft, steps };
}

const stepReading = (from: number, index: number) => ({
  tool_name: `tool_${index + 1}`,
  arguments: {
    text: `{{'{{'}}steps.1.result}} {{{ steps.${from}.result["odd \\" key"] }}}`,
    count: `{{\n\tsteps[${from}].result.id\n}}`,
    list: [{ nested: `{{steps.${from}.result["odd \\" key"]}}` }],
  },
});

test("however steps are moved or removed, a reference means its own step or is marked", () => {
  const numbers = [1, 2, 3, 4];
  const sources = fc.array(fc.constantFrom(...numbers), { minLength: 4, maxLength: 4 });
  const resultOf = (number: number) => ({ id: number, 'odd " key': `of ${number}` });
  fc.assert(
    fc.property(sources, fc.shuffledSubarray(numbers), fc.boolean(), (froms, order, isForm) => {
      const saved = toDraft({ name: "Chain", steps: froms.map(stepReading) });
      const draft = isForm ? inForms(saved) : saved;
      const moved = withStepOrder(
        draft,
        order.map((number) => draft.steps[number - 1]!),
      );
      for (const [index, step] of moved.steps.entries()) {
        const from = froms[step.key]!;
        const broken = [...problemsOfStep(t, undefined, step, index + 1).args.fields.keys()];
        expect(broken).toEqual(order.slice(0, index).includes(from) ? [] : ["text", "count", "list"]);
        const resolve = () => resolveArguments(readArguments(step).args!, { inputs: {}, results: order.map(resultOf) });
        if (!order.includes(from)) expect(resolve).toThrow("is no reference");
        else
          expect(resolve()).toEqual({
            text: `{{steps.1.result}} {of ${from}}`,
            count: from,
            list: [{ nested: `of ${from}` }],
          });
      }
    }),
    { seed: 1 },
  );
});

test("references follow a renamed input, but never into another's name", () => {
  const draft = toDraft({
    name: "Greet",
    input_schema: [{ name: "who" }, { name: "whom" }],
    steps: [{ tool_name: "say", arguments: { text: "{{inputs.who.name}} {{inputs.whom}} {{inputs.other}}" } }],
  });
  const renamed = (name: string) =>
    toDefinition({ ...draft, inputs: draft.inputs.with(0, { ...draft.inputs[0]!, name }) })?.steps?.[0]?.arguments;
  expect(renamed(" the guest ")).toEqual({ text: '{{inputs["the guest"].name}} {{inputs.whom}} {{inputs.other}}' });
  expect(renamed("whom")).toEqual(renamed("who"));
  expect(undeclaredInputs(draft)).toEqual(["other"]);
});

test("the JSON view keeps every digit, and refuses what the form would drop", () => {
  const json =
    '{"name":"Pay","description":"","tags":[],"execution_mode":"template",' +
    '"input_schema":[{"name":"rate","required":false,"default":1.10},{"name":"note","type":"string","required":false,"default":""}],' +
    '"steps":[{"tool_name":"pay","arguments":{"id":9007199254740993}}]}';
  const read = readDefinition(t, json);
  expect("definition" in read && stringifyJson(normalized(read.definition))).toBe(json);
  expect(readDefinition(t, '{"name":"Pay","steps":[{"tool_name":"pay","args":{}}]}')).toEqual({
    problem: expect.stringContaining("`steps.0.args`"),
  });
  expect(readDefinition(t, '{"name":"Pay","steps":[{"tool_name":"pay"}],"instructions":"Pay it"}')).toEqual({
    problem: expect.stringContaining("`instructions`"),
  });
});

test("the server's complaint follows its step, and goes once its field changes", () => {
  const sent = toDraft({
    name: "Two",
    steps: [{ tool_name: "a" }, { tool_name: "b", arguments: { list: [1], text: 2 } }],
  });
  const issues = [
    { path: "steps.1.arguments.list.0", message: "must be a string" },
    { path: "steps.1.arguments.text", message: "must be a string" },
  ];
  const mended = { ...sent.steps[1]!, args: { json: '{"list":[1],"text":"2"}' } };
  expect([...problemsOfStep(t, { sent, issues }, mended, 1).args.fields]).toEqual([["list", "`0` must be a string."]]);
  expect(problemsOfStep(t, { sent, issues }, sent.steps[0]!, 2).count).toBe(0);
});

test("edits merge only where they changed different parts", () => {
  const base = { name: "A", description: "Old" };
  expect(mergeEdits(base, { ...base, name: "B" }, { ...base, description: "New" })).toEqual({
    name: "B",
    description: "New",
  });
  expect(mergeEdits(base, { ...base, name: "B" }, { ...base, name: "C" })).toBeUndefined();
});

test("the picker offers a real result's paths, and any that is typed", async () => {
  const sample = parseJson('{"notes":[{"id":9007199254740993}]}');
  const { find } = referenceSource(t, [], [{ toolName: "list", sample }]);
  expect((await find("id")).options.map(({ name, detail }) => `${name}: ${detail}`)).toEqual([
    "steps.1.result.notes[0].id: 9007199254740993",
    "steps.1.result.notes[].id: list of 1 item",
    "steps.1.result.id: as typed, from list",
  ]);
  expect((await find("steps.2.result")).options).toEqual([]);
});
