import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { body, importPaths, object, parameter, ref, text, toolOf } from "../testing/documents";
import { repairPattern } from "./repair-pattern";

const compile = (schema: object) => new Ajv2020({ strict: false, validateFormats: false }).compile(schema);

function schemaOf(bodySchema: object, schemas: object = {}, parameters: object[] = []) {
  return toolOf({ parameters, requestBody: body(bodySchema) }, { components: { schemas } }).inputSchema;
}

const propertiesOf = (schema: JsonObject) => schema.properties as JsonObject;

describe("keywords", () => {
  test.each([
    [
      { type: "string", nullable: true, enum: ["a"] },
      { type: ["string", "null"], enum: ["a", null] },
    ],
    [{ allOf: [ref("Name")], nullable: true }, { anyOf: [text, { type: "null" }] }],
    [
      { minimum: 1, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
      { exclusiveMinimum: 1, maximum: 5 },
    ],
    [
      { items: [text], additionalItems: false },
      { prefixItems: [text], items: false },
    ],
    [{ dependencies: { a: ["b"] } }, { dependentRequired: { a: ["b"] } }],
    [object({ a: { ...text, required: true } }), object({ a: text }, { required: ["a"] })],
    [{ ...text, title: "T", example: "e", xml: {}, "x-go": 1, $id: "a" }, text],
    [
      object({ title: text, $ref: text }, { default: { $ref: "x" } }),
      object({ title: text, $ref: text }, { default: { $ref: "x" } }),
    ],
    [
      { ...ref("Name"), description: "Mine", maxLength: 1 },
      { ...text, description: "Mine" },
    ],
  ])("%j becomes %j", (declared, converted) => {
    expect(propertiesOf(schemaOf(object({ field: declared }), { Name: text })).field).toEqual(converted);
  });

  test("in 3.1, a constraint beside a reference holds too", () => {
    const requestBody = body(object({ a: { ...ref("Name"), maxLength: 5 } }));
    const components = { schemas: { Name: { ...text, maxLength: 2 } } };
    const fits = compile(toolOf({ requestBody }, { openapi: "3.1.0", components }).inputSchema);
    expect([fits({ a: "ab" }), fits({ a: "abc" })]).toEqual([true, false]);
  });

  test("one that makes no sense is reported", () => {
    const parameters = [parameter("query", "a", { schema: { type: "int", pattern: "(" } })];
    const { warnings } = importPaths({ "/a": { get: { parameters } } });
    expect(warnings).toEqual([expect.stringContaining('`type: "int"`'), expect.stringContaining('`pattern: "("`')]);
  });

  test.each([
    [String.raw`^[\w-.\_]+\-\d{2}$`, String.raw`^[\w\-._]+-\d{2}$`],
    [String.raw`\A{\p{L}}\z`, String.raw`^\{\p{L}\}$`],
    ["[[:alpha:]]", undefined],
  ])("the pattern %s is read as %s", (pattern, repaired) => {
    expect(repairPattern(pattern)).toBe(repaired);
  });

  test("a read-only field is not asked for, wherever it is required", () => {
    const schemas = {
      Id: { ...text, readOnly: true },
      Stored: object({ id: ref("Id"), name: text }),
      Complete: { required: ["id", "name"] },
    };
    expect(schemaOf({ allOf: [ref("Stored"), ref("Complete")] }, schemas)).toEqual(
      object({ name: text }, { required: ["name"], additionalProperties: false }),
    );
  });

  test("a discriminator tells apart children that extend the parent which lists them", () => {
    const discriminator = { propertyName: "kind", mapping: { gas: ref("Gas").$ref } };
    const schemas = {
      Oven: object({ kind: text }, { required: ["kind"], oneOf: [ref("Gas"), ref("Wood")], discriminator }),
      Gas: { allOf: [ref("Oven"), object({ burners: { type: "integer" } })] },
      Wood: { allOf: [ref("Oven"), object({ logs: { type: "integer" } })] },
    };
    const fits = compile(schemaOf(ref("Oven"), schemas));
    expect([{ kind: "gas", burners: 2 }, { kind: "Wood" }].every((args) => fits(args))).toBe(true);
    expect([{ kind: "gas", burners: "two" }, { kind: "coal" }].some((args) => fits(args))).toBe(false);
  });
});

describe("references", () => {
  test("a schema is written once, however often it is used", () => {
    const schemas = { Address: object({ street: text }), Note: object({ words: text }) };
    const schema = schemaOf(object({ from: ref("Address"), to: ref("Address"), note: ref("Note") }), schemas);
    const shared = { $ref: "#/$defs/Address" };
    expect(schema.properties).toEqual({ from: shared, to: shared, note: schemas.Note });
    expect(schema.$defs).toEqual({ Address: schemas.Address });
  });

  test.each([1, 2])("a long chain with %i links a step stays small and shallow", (links) => {
    const link = (n: number) => object({ a: ref(`S${n + 1}`), ...(links === 2 && { b: ref(`S${n + 1}`) }) });
    const schemas = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`S${n}`, n < 2999 ? link(n) : text]));
    const stored = stringifyJson(schemaOf(ref("S0"), schemas));
    expect(stored.length).toBeLessThan(400_000);
    expect(() => parseJson(stored)).not.toThrow();
  });
});

describe("layout", () => {
  const id = parameter("query", "id");

  test.each([
    ["an object's properties stand beside the parameters", object({ name: text }), [id], ["id", "name"]],
    ["a colliding body goes under body", object({ id: text }), [id], ["id", "body"]],
    ["so does a list", { type: "array" }, [id], ["id", "body"]],
    ["so does an object with nothing declared", { type: "object" }, [id], ["id", "body"]],
    [
      "what still collides gets its place",
      text,
      [id, parameter("header", "id"), parameter("query", "body")],
      ["id_query", "id_header", "body_query", "body"],
    ],
  ])("%s", (_name, bodySchema, parameters, names) => {
    const schema = schemaOf(bodySchema, {}, parameters);
    expect(Object.keys(propertiesOf(schema))).toEqual(names);
    expect(schema.additionalProperties).toBe(false);
  });

  const number = { type: "integer" };
  const closed = { additionalProperties: false };
  const bodies = [
    object({ a: text, b: number }, { required: ["a"] }),
    object({ a: text, b: number }, { minProperties: 1 }),
    object({ a: text, b: number, c: {} }, { minProperties: 2, maxProperties: 2 }),
    object({ a: text }, { additionalProperties: number, required: ["a"] }),
    object({ a: text }, { additionalProperties: true, propertyNames: { maxLength: 1 } }),
    object({ a: text }, { patternProperties: { "^[bc]$": number }, ...closed }),
    object({ a: {}, b: {} }, { dependentRequired: { a: ["b"] }, not: { required: ["c"] } }),
    {
      oneOf: [object({ a: text }, { required: ["a"], ...closed }), object({ b: {}, c: {} }, { required: ["b", "c"] })],
    },
    { allOf: [object({ a: text }, closed), object({ a: { minLength: 1 }, b: {} })] },
    { allOf: [object({ a: text }), object({ b: {} }, { additionalProperties: number })] },
    { anyOf: [object({ a: text }, { unevaluatedProperties: number }), object({ b: number }, { required: ["b"] })] },
    object(
      { a: text },
      { anyOf: [object({ b: {} }, { required: ["b"] }), object({ c: number })], unevaluatedProperties: false },
    ),
  ];
  const values = fc.dictionary(fc.constantFrom("a", "b", "c", "long"), fc.constantFrom("", "x", 1));

  test.each(bodies)("flattening keeps the meaning of %j", (bodySchema) => {
    const bodyFits = compile(bodySchema);
    for (const [required, isIdRequired] of [
      [true, true],
      [true, false],
      [false, true],
      [false, false],
    ]) {
      const parameters = [parameter("query", "id", { required: isIdRequired, schema: text })];
      const { inputSchema, binding } = toolOf({ parameters, requestBody: { ...body(bodySchema), required } });
      const fits = compile(inputSchema);
      const isFlat = binding.body?.besideArguments !== undefined;
      const agrees = fc.property(values, fc.boolean(), (value, givesId) => {
        const names = Object.keys(value);
        const args = { ...((givesId || isIdRequired) && { id: "7" }), ...(isFlat ? value : { body: { ...value } }) };
        if (!isFlat) return fits(args) === bodyFits({ ...value });
        const isUndeclared =
          inputSchema.additionalProperties === false &&
          !inputSchema.patternProperties &&
          names.some((name) => !(name in propertiesOf(inputSchema)));
        return fits(args) === (!isUndeclared && (bodyFits({ ...value }) || (!required && names.length === 0)));
      });
      fc.assert(agrees, { seed: 1, numRuns: 200 });
    }
  });
});
