import { inputTypes } from "@/server/core/workflows/workflow";
import { isJsonObject, parseJson, type Json } from "@/server/platform/json";
import { modeOf, type Definition } from "./draft";

/** Answers what is wrong with the value at this path. */
type Check = (value: Json, path: string) => string | undefined;

const mustBe =
  (what: string, fits: (value: Json) => boolean): Check =>
  (value, path) =>
    fits(value) ? undefined : `\`${path}\` must be ${what}.`;

const text = mustBe("text", (value) => typeof value === "string");
const oneOf = (choices: readonly (string | boolean)[]) =>
  mustBe(`one of ${choices.join(", ")}`, (value) => choices.some((choice) => choice === value));

const listOf =
  (check: Check): Check =>
  (value, path) =>
    Array.isArray(value)
      ? value.map((item, index) => check(item, `${path}.${index}`)).find(Boolean)
      : `\`${path}\` must be a list.`;

const objectOf =
  (required: string, checks: Record<string, Check>): Check =>
  (value, path) => {
    const at = (key: string) => (path ? `${path}.${key}` : key);
    if (!isJsonObject(value)) return `${path ? `\`${path}\`` : "The workflow"} must be one object, between { and }.`;
    if (!Object.hasOwn(value, required)) return `\`${at(required)}\` is required.`;
    const problems = Object.entries(value).map(([key, item]) =>
      Object.hasOwn(checks, key)
        ? checks[key]?.(item, at(key))
        : `\`${at(key)}\` is not edited here. Use ${Object.keys(checks).join(", ")}.`,
    );
    return problems.find(Boolean);
  };

const checkDefinition = objectOf("name", {
  name: text,
  description: text,
  tags: listOf(text),
  execution_mode: oneOf(["template", "instructions"]),
  input_schema: listOf(
    objectOf("name", {
      name: text,
      description: text,
      type: oneOf(inputTypes),
      required: oneOf([true, false]),
      default: () => undefined,
    }),
  ),
  steps: listOf(
    objectOf("tool_name", {
      tool_name: text,
      description: text,
      connection_id: text,
      arguments: mustBe("an object", isJsonObject),
    }),
  ),
  instructions: text,
  allowed_tools: listOf(text),
});

/** It checks only that the form can hold all of it. The rest is the server's to say. */
export function readDefinition(json: string): { definition: Definition } | { problem: string } {
  try {
    const value = parseJson(json.trim());
    const problem = checkDefinition(value, "");
    if (problem) return { problem };
    const definition = value as unknown as Definition;
    const isTemplate = modeOf(definition) === "template";
    const others = isTemplate ? (["instructions", "allowed_tools"] as const) : (["steps"] as const);
    const unused = others.find((part) => definition[part]?.length);
    return unused
      ? { problem: `\`${unused}\` belongs to the other \`execution_mode\`. Change one of them.` }
      : { definition };
  } catch (error) {
    return { problem: `This is not JSON. ${(error as Error).message}` };
  }
}
