import type { ToolChange } from "@/components/api/types";
import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import { requestLineOf, type OperationBinding } from "@/server/providers/openapi/binding";

export type Definition = NonNullable<ToolChange["after"]>;

/** An upstream may reorder its keys, and that is no change. */
function withSortedKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, item]) => [key, withSortedKeys(item)]));
}

const jsonText = (value: Json | undefined) => (value === undefined ? "" : stringifyJson(withSortedKeys(value), 2));

/** `GET /orders/{id}`, for an API's operation. */
function requestLine(binding: Json | undefined): string {
  if (!isJsonObject(binding) || !Array.isArray(binding.path)) return "";
  return `${requestLineOf(binding as unknown as OperationBinding)}\n`;
}

/** Each part of a definition as the text that is compared. A part that is absent is empty. */
export function definitionTexts(definition: Partial<Definition>) {
  const {
    description = "",
    effect,
    deprecated,
    inputSchema,
    binding,
    output_schema,
    tags = [],
    version = "",
  } = definition;
  return {
    description,
    effect: effect ?? "",
    deprecation: deprecated ? "deprecated" : "",
    inputSchema: jsonText(inputSchema),
    route: requestLine(binding) + jsonText(binding),
    outputSchema: jsonText(output_schema),
    tags: tags.join("\n"),
    version,
  };
}
