import { Ajv2020 } from "ajv/dist/2020";
import { expect } from "vitest";

const ajv = new Ajv2020();

/** What the strictest clients and model APIs ask of a tool's input schema. */
export function expectStrictSchema(root: any): void {
  expect(root.type).toBe("object");
  expect(Object.keys(root).filter((keyword) => /Of$|^\$|^(not|enum|if)$/.test(keyword))).toEqual([]);
  expect(ajv.validateSchema(root), ajv.errorsText()).toBe(true);
  const faults: string[] = [];
  const check = (schema: any) => {
    if (typeof schema !== "object") return;
    if (schema.$ref) faults.push("a $ref");
    if ([schema.type].flat().includes("array") && !schema.items) faults.push("an array with no items");
    faults.push(...Object.keys(schema.properties ?? {}).filter((name) => !/^[\w.-]{1,64}$/.test(name)));
    const inner = [schema.items, schema.additionalProperties, schema.anyOf, schema.oneOf, schema.allOf].flat();
    [...inner, ...Object.values(schema.properties ?? {})].forEach(check);
  };
  check(root);
  expect(faults).toEqual([]);
}
