import type { Translate } from "@/components/i18n/translate";
import type { JsonObject } from "@/server/platform/json";
import type { Workflow } from "./workflow-params";

export function allInputsOf({ input_schema, undeclared_inputs }: Workflow): Workflow["input_schema"] {
  return [...input_schema, ...undeclared_inputs.map((name) => ({ name, required: true }))];
}

/** A workflow's inputs as a JSON Schema, for the form that tools have. One of any type is typed as text. */
export function inputSchemaOf(t: Translate, workflow: Workflow): JsonObject {
  const inputs = allInputsOf(workflow);
  const properties = inputs.map(({ name, type, description, default: fallback }): [string, JsonObject] => [
    name,
    {
      type: type ?? "string",
      description: description ?? (type ? "" : t("Sent as text. For another type, use the JSON view.")),
      ...(fallback !== undefined && { default: fallback }),
    },
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: inputs.filter(({ required }) => required).map(({ name }) => name),
  };
}
