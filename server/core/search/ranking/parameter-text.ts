import { isJsonObject } from "@/server/platform/json";

// Parsing a larger schema would hold up other callers.
const maxSchemaCharacters = 200_000;
const maxCharacters = 1500;
const maxDescriptionCharacters = 200;

/** The names of a schema's parameters with their choices, and their descriptions. The outermost come first. */
export function parameterText(inputSchema: string): { names: string; descriptions: string } {
  let [names, descriptions] = ["", ""];
  // Not a tool's own parsed schema, which it would then keep.
  const schemas: unknown[] = inputSchema.length > maxSchemaCharacters ? [] : [JSON.parse(inputSchema)];
  for (const schema of schemas) {
    if (!isJsonObject(schema)) continue;
    const { description, enum: choices, items, properties } = schema;
    if (typeof description === "string" && descriptions.length < maxCharacters)
      descriptions += ` ${description.slice(0, maxDescriptionCharacters)}`;
    if (names.length >= maxCharacters) continue;
    if (Array.isArray(choices)) names += ` ${choices.filter((choice) => typeof choice === "string").join(" ")}`;
    if (items) schemas.push(items);
    for (const [name, property] of Object.entries(isJsonObject(properties) ? properties : {})) {
      names += ` ${name}`;
      schemas.push(property);
    }
  }
  return { names: names.slice(0, maxCharacters), descriptions };
}
