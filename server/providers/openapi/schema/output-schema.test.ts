import { expect, test } from "vitest";
import { stringifyJson } from "@/server/platform/json";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { limits } from "@/server/platform/limits";
import { body, importPaths, object, ref, text, toolOf } from "../testing/documents";

const outputOf = (responses, rest?) => toolOf({ responses }, rest).declared.outputSchema;
const count = { type: "integer" };

test("an operation declares its tags, its document's version and its success's schema", () => {
  const pan = object({ id: { ...count, readOnly: true }, pin: { ...text, writeOnly: true }, lid: ref("Lid") });
  const { declared, inputSchema } = toolOf(
    { tags: ["pans"], requestBody: body(ref("Pan")), responses: { 201: body(ref("Pan")), 400: body(text) } },
    { info: { version: "2.1" }, components: { schemas: { Pan: pan, Lid: { ...text, nullable: true } } } },
  );
  const lid = { type: ["string", "null"] };
  expect(declared).toEqual({ tags: ["pans"], version: "2.1", outputSchema: object({ id: count, lid }) });
  expect(inputSchema.properties).toEqual({ pin: text, lid });
});

test.each([
  [{ 200: body(text), 201: body(count), 202: body(text), 204: {} }, { anyOf: [text, count] }],
  [{ default: body(count, "application/hal+json") }, count],
  [{ 200: body(count, "*/*") }, count],
  [{ 200: body(text, "text/csv") }, undefined],
  [{ 204: {}, default: body(text) }, undefined],
])("the responses %j give %j", (responses, expected) => {
  expect(outputOf(responses)).toEqual(expected);
});

test("a 2.0 response has its schema beside it", () => {
  const swagger = { openapi: undefined, swagger: "2.0", host: "kitchen.example" };
  expect(outputOf({ 200: { schema: count } }, swagger)).toEqual(count);
  expect(outputOf({ 200: { schema: count } }, { ...swagger, produces: ["application/xml"] })).toBeUndefined();
});

test("a response that can't be read costs no tool, and says why", () => {
  const { properties } = outputOf({ 200: body(object({ id: count, lid: ref("Nowhere") })) });
  expect(properties).toEqual({ id: count, lid: { $comment: expect.stringContaining("Nowhere points at nothing") } });
});

// Each leads to all the others, as in Stripe's document.
const web = Object.fromEntries(
  Array.from({ length: 300 }, (_, index) => [
    `Part${index}`,
    object({
      note: { ...text, description: "Words. ".repeat(100) },
      ...Object.fromEntries([1, 7, 31].map((step) => [`to${step}`, ref(`Part${(index + step) % 300}`)])),
    }),
  ]),
);

test("a vast schema keeps its top, stays self-contained, and marks where it stops", () => {
  const schema = outputOf({ 200: body(object({ part: ref("Part0") })) }, { components: { schemas: web } });
  expect(stringifyJson(schema).length).toBeLessThan(limits.outputSchemaCharacters);
  expect(schema.properties.part.properties.note.description).toContain("Words.");
  expect(stringifyJson(schema)).toMatch(/Left out by Toolgate: Part\d+, for size/);
  expect(() => compileArgumentCheck(schema)).not.toThrow();
});

test("thousands of operations share their document's room", () => {
  const operation = { get: { responses: { 200: body(ref("Part0")) } } };
  const paths = Object.fromEntries(Array.from({ length: 4100 }, (_, index) => [`/parts${index}`, operation]));
  const { tools } = importPaths(paths, { components: { schemas: web } });
  const { outputSchema } = tools[0].declared;
  expect(stringifyJson(outputSchema).length * tools.length).toBeLessThan(limits.documentOutputCharacters);
  expect(Object.keys(outputSchema.properties)).toEqual(["note", "to1", "to7", "to31"]);
});
