import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { inputTypes } from "@/server/core/workflows/workflow";
import { isJsonObject, parseJson, type Json } from "@/server/platform/json";
import { modeOf, type Definition } from "./draft";

/** Answers what is wrong with the value at this path. */
type Check = (t: Translate, value: Json, path: string) => string | undefined;

const mustBe =
  (problem: Message, fits: (value: Json) => boolean): Check =>
  (t, value, path) =>
    fits(value) ? undefined : t(problem, { path });

const text = mustBe(msg("`{path}` must be text."), (value) => typeof value === "string");
const oneOf =
  (choices: readonly (string | boolean)[]): Check =>
  (t, value, path) =>
    choices.some((choice) => choice === value)
      ? undefined
      : t("`{path}` must be one of {choices}.", { path, choices: choices.join(", ") });

const listOf =
  (check: Check): Check =>
  (t, value, path) =>
    Array.isArray(value)
      ? value.map((item, index) => check(t, item, `${path}.${index}`)).find(Boolean)
      : t("`{path}` must be a list.", { path });

const objectOf =
  (required: string, checks: Record<string, Check>): Check =>
  (t, value, path) => {
    const at = (key: string) => (path ? `${path}.${key}` : key);
    if (!isJsonObject(value))
      return path
        ? t("`{path}` must be one object, between {open} and {close}.", { path, open: "{", close: "}" })
        : t("The workflow must be one object, between {open} and {close}.", { open: "{", close: "}" });
    if (!Object.hasOwn(value, required)) return t("`{path}` is required.", { path: at(required) });
    const problems = Object.entries(value).map(([key, item]) =>
      Object.hasOwn(checks, key)
        ? checks[key]?.(t, item, at(key))
        : t("`{path}` is not edited here. Use {names}.", { path: at(key), names: Object.keys(checks).join(", ") }),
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
      arguments: mustBe(msg("`{path}` must be an object."), isJsonObject),
    }),
  ),
  instructions: text,
  allowed_tools: listOf(text),
});

/** It checks only that the form can hold all of it. The rest is the server's to say. */
export function readDefinition(t: Translate, json: string): { definition: Definition } | { problem: string } {
  try {
    const value = parseJson(json.trim());
    const problem = checkDefinition(t, value, "");
    if (problem) return { problem };
    const definition = value as unknown as Definition;
    const isTemplate = modeOf(definition) === "template";
    const others = isTemplate ? (["instructions", "allowed_tools"] as const) : (["steps"] as const);
    const unused = others.find((part) => definition[part]?.length);
    return unused
      ? { problem: t("`{path}` belongs to the other `execution_mode`. Change one of them.", { path: unused }) }
      : { definition };
  } catch (error) {
    return { problem: t("This is not JSON. {problem}", { problem: (error as Error).message }) };
  }
}
