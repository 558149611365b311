import { Ajv2020 } from "ajv/dist/2020";
import { expect } from "vitest";

const ajv = new Ajv2020();

const rootKeywords = ["type", "description", "properties", "required", "additionalProperties"];
const keywords = [
  ...rootKeywords,
  ...["items", "anyOf", "not", "enum", "const", "default", "pattern", "minItems", "maxItems"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"],
];

function faultsIn(schema: any, path: string, allowed = keywords): string[] {
  if (typeof schema !== "object") return [`${path} is no object`];
  const { type, items, properties = {}, required = [], additionalProperties: extras, anyOf = [] } = schema;
  const own = [
    ...Object.keys(schema).map((keyword) => !allowed.includes(keyword) && `has the keyword ${keyword}`),
    ...Object.keys(properties).map((name) => !/^[\w.-]{1,64}$/.test(name) && `has the property ${name}`),
    ...required.map((name: string) => !Object.hasOwn(properties, name) && `requires the undeclared ${name}`),
    [type].flat().includes("array") && !items && "is an array with no items",
    schema.maxItems > 20 && "has a large maxItems",
    /\\p\{/i.test(schema.pattern ?? "") && "has a pattern with a Unicode class",
  ];
  const inner = [...Object.entries(properties), ...Object.entries({ ...anyOf, items, not: schema.not })];
  if (typeof extras === "object") inner.push(["*", extras]);
  return [
    ...own.filter(Boolean).map((fault) => `${path} ${fault}`),
    ...inner.flatMap(([name, one]) => (one === undefined ? [] : faultsIn(one, `${path}.${name}`))),
  ];
}

/** What the strictest clients and model APIs ask of a tool's input schema. */
export function expectStrictSchema(root: any, name = "the schema"): void {
  expect(root.type).toBe("object");
  expect(ajv.validateSchema(root), ajv.errorsText()).toBe(true);
  expect(faultsIn(root, name, rootKeywords)).toEqual([]);
}

/** VS Code leaves a name 46 of its 64 characters, and Claude Code cuts a description at 2,048. */
export function expectStrictTool({ name, description, inputSchema, annotations }: any): void {
  expect(name).toMatch(/^[a-z][a-z0-9_]{0,45}$/);
  expect(description.length).toBeGreaterThan(0);
  expect(description.length).toBeLessThan(2048);
  expect(Object.keys(annotations)).toHaveLength(4);
  expectStrictSchema(inputSchema, name);
}
